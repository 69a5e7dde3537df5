"""Times `validate` and `compare` on a generated table of 2,000 rows by 65 metrics, against their limits.

Usage: python -m benchmarks.predictor_speed [TABLE]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.cost import cost_of
from extractor.metrics import concurrency

ROWS, METRICS = 2000, 65
LIMITS = {"validate": 20, "compare": 180, "compare --task three-class": 180, "compare --task regression": 180}


def generated_table() -> pd.DataFrame:
    """Returns long-tailed counts that follow size, as real metrics do. Concurrency metrics make all settings run."""
    random = np.random.default_rng(0)
    size = np.ceil(random.lognormal(4, 1.2, ROWS))
    names = [metric.name for metric in concurrency.FAMILY.metrics]
    names += [f"Metric{number}" for number in range(METRICS - 1 - len(names))]
    own = random.normal(size=(len(names), ROWS))
    columns = {
        name: random.poisson(size ** random.uniform(0.2, 0.9) * np.exp(noise / 2) / 3)
        for name, noise in zip(names, own, strict=True)
    }
    faults = random.poisson(size**0.6 * np.exp(own[::8].sum(axis=0) / 4) / 80)
    return pd.DataFrame({"SLOC": size, **columns, "faults": faults})


def main() -> None:
    """Prints the time of each command, and exits with 1 if one is over its limit."""
    too_slow = False
    with tempfile.TemporaryDirectory() as folder:
        table = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(folder, "metrics.csv")
        if len(sys.argv) == 1:
            generated_table().to_csv(table, index=False)
        for command, limit in LIMITS.items():
            cost = cost_of([Path(sys.executable).with_name("faultrank"), *command.split(), table])
            if cost.exit_code:
                sys.exit(cost.errors)
            print(f"{command}: {cost.wall:.1f} s, {cost.cpu:.1f} s of CPU (limit {limit} s)", flush=True)
            too_slow |= cost.wall > limit
    sys.exit(too_slow)


if __name__ == "__main__":
    main()
