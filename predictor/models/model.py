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

# "raw": as measured. "log": log(1 + x), less the feature's `center`, over its `scale`.
# "relative": log(1 + x), standardised over the rows being ranked, so that a model carries over to other projects.
Scaling = Literal["raw", "log", "relative"]


class Feature(Struct, omit_defaults=True):
    name: str
    center: float = 0.0
    scale: Annotated[float, Meta(gt=0)] = 1.0


class TrainingSet(Struct):
    name: str
    rows: int
    faulty: int
    label: str


class Model(Struct, kw_only=True):
    format: str = FORMAT
    version: int = FORMAT_VERSION
    algorithm: str
    description: str = ""  # for the summary
    level: Level | None  # None if the training table did not say what its rows were
    target: TargetName = "any"
    definitions_version: int | None = None  # None if another tool measured the training table
    training: list[TrainingSet]
    probability: bool = False  # whether a score may be called the probability of a fault
    expected_within: int | None = None  # months, if a score is the number of fixes to expect in this repository
    cutoff: float | None = None  # the score from which a row is best called fault-prone
    scaling: Scaling
    bounded: bool = False  # whether standardised values are kept within limits; older files leave it out
    scale_rows: int = 0  # for "log": how many rows `center` and `scale` were taken from, which sets those limits
    features: Annotated[list[Feature], Meta(min_length=1)]
    estimator: Estimator

    @property
    def feature_names(self) -> list[str]:
        return [feature.name for feature in self.features]


ModelSource = str | os.PathLike[str] | Model


class _Heading(Struct):
    format: str = ""
    version: int = 0


def to_json(model: Model) -> str:
    """A line for each field, so that a person can read the top of the file."""
    fields = msgspec.to_builtins(model).items()
    lines = (
        f' "{name}": {msgspec.json.format(msgspec.json.encode(value), indent=0).decode()}' for name, value in fields
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def bundled_names() -> list[str]:
    entries = files("predictor").joinpath("bundled").iterdir()
    return sorted(entry.name.removesuffix(".json") for entry in entries if entry.name.endswith(".json"))


def load_model(source: ModelSource) -> Model:
    """A bundled model by its name, or a model file."""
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
        heading = msgspec.json.decode(text, type=_Heading)
        if heading.format != FORMAT:
            raise DataError(f"{name} is not a faultrank model: make one with `faultrank train`")
        if heading.version > FORMAT_VERSION:
            raise DataError(f"{name} has model format {heading.version}, from a later release: upgrade faultrank")
        model = msgspec.json.decode(text, type=Model)
    except msgspec.DecodeError as error:
        raise DataError(f"{name} is not a valid model ({error}): make one with `faultrank train`") from error
    lacks_limits = model.bounded and model.scaling == "log" and model.scale_rows < 1
    if lacks_limits or not model.estimator.suits(len(model.features)):
        raise DataError(f"{name} is damaged, as its parameters do not fit its features: train it again")
    return model
