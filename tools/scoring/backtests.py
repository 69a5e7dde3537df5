"""Runs `faultrank backtest` on a project with bundled models that were fitted without that project."""

import io
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from predictor.models.model import Model
from tools.command import FAULTRANK
from tools.training.fit import write_models
from tools.workspace import ROOT, Clone, Workspace


def backtest_with(models: Mapping[str, Model], workspace: Workspace, clone: Clone, *options: str) -> pd.DataFrame:
    """Returns each ranking's means over all dates. The models replace the bundled ones in a copy of the package."""
    command = [*FAULTRANK, "backtest", str(workspace.path(clone)), "--rev", clone.revision, *options, "-o", "-"]
    with TemporaryDirectory() as folder:
        write_models(models, shutil.copytree(ROOT / "predictor", Path(folder, "predictor")) / "bundled")
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([folder, str(ROOT)])}
        done = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(done.returncode)
    rows = pd.read_csv(io.BytesIO(done.stdout))
    return rows[rows["date"] == "all"]


def backtest_figures(rows: pd.DataFrame) -> pd.DataFrame:
    """Returns the rows of a backtest with the columns and the rounding of the evidence pages."""
    columns = {
        "Ranking": rows["ranking"],
        "ROC area (95%)": [f"{row.AUC:.3f} ({row.AUC_low:.2f} to {row.AUC_high:.2f})" for row in rows.itertuples()],
        "First 20": rows["first_20"].map("{:.1f}".format),
        "20% of rows": rows["fifth_of_rows"].map("{:.0%}".format),
        "20% of code": rows["fifth_of_code"].map("{:.0%}".format),
    }
    return pd.DataFrame(columns)[rows["ranking"] != "smallest first"]
