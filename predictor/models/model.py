"""Model files: versioned JSON that holds fitted parameters, and never a row of the training data."""

import os
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from predictor.errors import DataError
from predictor.models.estimators import Estimator
from predictor.tables.sheets import decode, read_bytes
from predictor.tables.table import Level
from predictor.targets import TargetName

FORMAT = "faultrank-model"
FORMAT_VERSION = 1

# "raw" uses values as measured. "log" uses (log(1 + x) - center) / scale, with the feature's stored numbers. "relative"
# standardises log(1 + x) over the rows being ranked, so that a model carries over to other projects.
Scaling = Literal["raw", "log", "relative"]


class Feature(Struct, omit_defaults=True):
    """A metric that a model uses, with the mean and standard deviation by which "log" scaling standardises it."""

    name: str
    center: float = 0.0
    scale: Annotated[float, Meta(gt=0)] = 1.0


class TrainingSet(Struct):
    """A summary of one table that a model was trained on: its name, size, faulty rows and source of labels."""

    name: str
    rows: int
    faulty: int
    label: str


class Model(Struct, kw_only=True):
    """A trained fault prediction model, with exactly the fields that its JSON file holds."""

    format: str = FORMAT
    version: int = FORMAT_VERSION
    algorithm: str
    description: str = ""  # shown in a command's summary
    level: Level | None  # None if the training table did not say what its rows were
    target: TargetName = "any"
    definitions_version: int | None = None  # None if another tool measured the training table
    training: list[TrainingSet]
    probability: bool = False  # whether a score may be called the probability of a fault
    expected_within: int | None = None  # if a score is an expected number of fixes, the months that it covers
    cutoff: float | None = None  # rows with at least this score are best classified as fault-prone
    scaling: Scaling
    bounded: bool = False  # whether outliers are limited after standardising; older files leave it out
    scale_rows: int = 0  # for "log" scaling, the number of training rows, which sets the limit for outliers
    features: Annotated[list[Feature], Meta(min_length=1)]
    estimator: Estimator

    @property
    def feature_names(self) -> list[str]:
        """The names of the metrics that the model uses, in order."""
        return [feature.name for feature in self.features]


ModelSource = str | os.PathLike[str] | Model


class _FormatHeader(Struct):
    """The fields of a model file that are read first, to check its format and version."""

    format: str = ""
    version: int = 0


def to_json(model: Model) -> str:
    """Returns the text of a model's file. Each field has its own line, so that a person can read the first ones."""
    fields = msgspec.to_builtins(model).items()
    lines = (
        f' "{name}": {msgspec.json.format(msgspec.json.encode(value), indent=0).decode()}' for name, value in fields
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def bundled_names() -> list[str]:
    """Returns the names of the models that ship with faultrank, sorted."""
    entries = files("predictor").joinpath("bundled").iterdir()
    return sorted(entry.name.removesuffix(".json") for entry in entries if entry.name.endswith(".json"))


def load_model(source: ModelSource) -> Model:
    """Loads a bundled model by its name, or a model file by its path.

    Raises DataError if it is missing or invalid. A Model is returned as it is.
    """
    if isinstance(source, Model):
        return source
    if (name := os.fspath(source)) in bundled_names():
        return _from_json(files("predictor").joinpath("bundled", f"{name}.json").read_text(encoding="utf-8"), name)
    path = Path(source)
    if not path.exists():
        raise DataError(f"no model named {name}: give a file from `faultrank train`, or {', '.join(bundled_names())}")
    return _from_json(decode(read_bytes(path), path), name)


def _from_json(text: str, name: str) -> Model:
    try:
        heading = msgspec.json.decode(text, type=_FormatHeader)
        if heading.format != FORMAT:
            raise DataError(f"{name} is not a faultrank model: make one with `faultrank train`")
        if heading.version > FORMAT_VERSION:
            raise DataError(f"{name} has model format {heading.version}, from a later release: upgrade faultrank")
        model = msgspec.json.decode(text, type=Model)
    except msgspec.DecodeError as error:
        raise DataError(f"{name} is not a valid model ({error}): make one with `faultrank train`") from error
    lacks_limits = model.bounded and model.scaling == "log" and model.scale_rows < 1
    if lacks_limits or not model.estimator.is_valid_for(len(model.features)):
        raise DataError(f"{name} is damaged, as its parameters do not fit its features: train it again")
    return model
