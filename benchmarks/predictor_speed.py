"""Time `validate` and `compare` on a generated table of 2,000 rows by 65 metrics, against their limits.

Usage: python benchmarks/predictor_speed.py [TABLE]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from extractor.metrics import concurrency

ROWS, METRICS = 2000, 65
LIMITS = {"validate": 20, "compare": 180, "compare --task three-class": 180, "compare --task regression": 180}


def generated_table() -> pd.DataFrame:
    """Long-tailed counts that follow size, as real metrics do. Some are of concurrency, so all four settings run."""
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
    too_slow = False
    with tempfile.TemporaryDirectory() as folder:
        table = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(folder, "metrics.csv")
        if len(sys.argv) == 1:
            generated_table().to_csv(table, index=False)
        for command, limit in LIMITS.items():
            cpu_before, start = _cpu_seconds(), time.perf_counter()
            program = Path(sys.executable).with_name("faultrank")
            subprocess.run([program, *command.split(), table], check=True, stdout=subprocess.DEVNULL)
            seconds = time.perf_counter() - start
            print(
                f"{command}: {seconds:.1f} s, {_cpu_seconds() - cpu_before:.1f} s of CPU (limit {limit} s)", flush=True
            )
            too_slow |= seconds > limit
    sys.exit(too_slow)


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    main()
