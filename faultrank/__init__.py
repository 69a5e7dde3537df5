"""Code metrics and fault-proneness rankings for Java and C++. Each command is a function that returns a DataFrame."""

from importlib import import_module
from typing import TYPE_CHECKING

from faultrank.errors import InputError

if TYPE_CHECKING:
    from faultrank.api.backtest import backtest
    from faultrank.api.classify import classify
    from faultrank.api.compare import compare
    from faultrank.api.dataset import dataset
    from faultrank.api.diff import diff
    from faultrank.api.explain import explain
    from faultrank.api.faults import faults
    from faultrank.api.hazards import hazards
    from faultrank.api.metrics import metrics
    from faultrank.api.plan import plan
    from faultrank.api.rank import rank
    from faultrank.api.train import train
    from faultrank.api.validate import validate

__all__ = [
    "InputError",
    "backtest",
    "classify",
    "compare",
    "dataset",
    "diff",
    "explain",
    "faults",
    "hazards",
    "metrics",
    "plan",
    "rank",
    "train",
    "validate",
]


def __getattr__(name: str) -> object:
    """Imports an API function when it is first used, because pandas and similar libraries take seconds to load."""
    if name not in __all__:
        raise AttributeError(f"module 'faultrank' has no attribute {name!r}")
    return getattr(import_module(f"faultrank.api.{name}"), name)


def __dir__() -> list[str]:
    return __all__
