"""Measures public projects, fits one family of bundled models to them, and writes the models.

python -m tools.training.fit CLONES files                # history and code
python -m tools.training.fit CLONES mandelbugs           # mandelbug and mandelbug-code
python -m tools.training.fit CLONES methods              # method and method-code
python -m tools.training.fit CLONES method-mandelbugs    # method-mandelbug and method-mandelbug-code
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from predictor.models.model import Model, to_json
from tools.training.file_models import fit_file_models, fit_mandelbug_models
from tools.training.file_samples import FILE_INPUTS, MANDELBUG_INPUTS, file_samples, mandelbug_samples
from tools.training.method_models import fit_method_mandelbug_models, fit_method_models
from tools.training.method_samples import METHOD_INPUTS, method_samples
from tools.workspace import ROOT, Input, Workspace, open_workspace, workspace_parser

_FAMILIES: Mapping[str, tuple[Sequence[Input], Callable[[Workspace], dict[str, Model]]]] = {
    "files": (FILE_INPUTS, lambda workspace: fit_file_models(file_samples(workspace))),
    "mandelbugs": (MANDELBUG_INPUTS, lambda workspace: fit_mandelbug_models(mandelbug_samples(workspace))),
    "methods": (METHOD_INPUTS, lambda workspace: fit_method_models(method_samples(workspace))),
    "method-mandelbugs": (
        METHOD_INPUTS,
        lambda workspace: fit_method_mandelbug_models(method_samples(workspace, mandelbugs=True)),
    ),
}


def write_models(models: Mapping[str, Model], folder: Path) -> None:
    """Writes each model to NAME.json in the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, model in models.items():
        (folder / f"{name}.json").write_text(to_json(model), encoding="utf-8")


def main() -> None:
    """Fits and writes the family of models that the command line names."""
    parser = workspace_parser(__doc__)
    parser.add_argument("family", choices=list(_FAMILIES))
    parser.add_argument("--to", type=Path, metavar="FOLDER", help="write here, and not to predictor/bundled")
    arguments = parser.parse_args()
    if arguments.only and not arguments.to:
        parser.error("--only needs --to, as the bundled models are fitted to all of the projects")
    inputs, fit = _FAMILIES[arguments.family]
    workspace = open_workspace(arguments, inputs)
    if missing := workspace.missing(inputs):
        sys.exit("\n".join(missing))
    models = fit(workspace)
    write_models(models, arguments.to or ROOT / "predictor" / "bundled")
    for name, model in models.items():
        print(name, model.feature_names, model.estimator)


if __name__ == "__main__":
    main()
