"""Counts how often `compare` names a winner on generated tables of the shape of Carrozza et al.'s."""

import numpy as np
import pandas as pd

import faultrank
from extractor.metrics import concurrency

MODULES, METRICS = 19, 77
TABLES, REPEATS = 10, 5


def pure_noise(seed: int) -> pd.DataFrame:
    """Returns a table whose metrics have nothing to do with its faults."""
    random = np.random.default_rng(seed)
    names = ["SLOC", *(metric.name for metric in concurrency.FAMILY.metrics)]
    names += [f"Metric{number}" for number in range(METRICS - len(names))]
    table = pd.DataFrame(random.lognormal(3, 1, (MODULES, METRICS)), columns=names)
    return table.assign(faults=random.permutation(np.arange(MODULES) % 2))


def planted_signal(seed: int) -> pd.DataFrame:
    """Returns a table with one metric five standard deviations higher, on the log scale, in the faulty modules."""
    table = pure_noise(seed)
    return table.assign(CountWaitNotify=table["CountWaitNotify"] * np.exp(5 * table["faults"]))


def count_winners() -> pd.DataFrame:
    """Returns how often a winner is named, and the F scores, on pure noise and with a planted signal."""
    rows = []
    for name, generate in {"Pure noise": pure_noise, "A planted signal": planted_signal}.items():
        results = [faultrank.compare(generate(seed), repeats=REPEATS) for seed in range(TABLES)]
        winners = sum(bool(result["beats_size"].any()) for result in results)
        mean, best = (np.mean([result["F"].agg(how) for result in results]) for how in ("mean", "max"))
        rows.append({"Tables": name, "A winner is named": f"{winners} of {TABLES}", "Mean F": mean, "Best F": best})
    return pd.DataFrame(rows)
