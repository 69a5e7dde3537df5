"""How often `compare` names a winner on tables of the paper's shape, of pure noise and with a planted signal.

Usage: python -m tools.scoring.noise TABLES REPEATS
"""

import sys

import numpy as np
import pandas as pd

import faultrank
from extractor.metrics import concurrency

MODULES, METRICS = 19, 77


def noise(seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    names = ["SLOC", *(metric.name for metric in concurrency.FAMILY.metrics)]
    names += [f"Metric{number}" for number in range(METRICS - len(names))]
    table = pd.DataFrame(random.lognormal(3, 1, (MODULES, METRICS)), columns=names)
    return table.assign(faults=random.permutation(np.arange(MODULES) % 2))


def planted(seed: int) -> pd.DataFrame:
    """One metric is five standard deviations higher, on the log scale, in the faulty modules."""
    table = noise(seed)
    return table.assign(CountWaitNotify=table["CountWaitNotify"] * np.exp(5 * table["faults"]))


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    tables, repeats = map(int, sys.argv[1:])
    for make in (noise, planted):
        results = [faultrank.compare(make(seed), repeats=repeats, jobs=1) for seed in range(tables)]
        winners = sum(bool(result["beats_size"].any()) for result in results)
        mean, best = (np.mean([result["F"].agg(how) for result in results]) for how in ("mean", "max"))
        print(f"{make.__name__}: a winner in {winners} of {tables}; mean F {mean:.2f}, best F {best:.2f}", flush=True)


if __name__ == "__main__":
    main()
