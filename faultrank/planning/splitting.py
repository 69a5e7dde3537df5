"""Splits a plan among several people, in parts of about equal lines and equal risk. A file stays in one part.

The page's split.js must give the same parts. So risks are rounded as in the page, and no matrix product is used,
whose last bits depend on the processor.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

RISK_DECIMALS = 7
_MOST_ROUNDS = 10
_SMALLEST_GAIN = 1e-12


def split_into_parts(
    files: "pd.Series[str]", lines: "pd.Series[float]", risk: "pd.Series[float]", count: int
) -> list[int]:
    """Divides rows into at most `count` parts of about equal lines and risk, keeping each file in one part.

    Returns each row's part, numbered from 1 in the order of the parts' first rows.
    """
    file_of_row, names = pd.factorize(files)
    if names.empty:
        return []
    totals = np.column_stack(
        [np.bincount(file_of_row, each.to_numpy(float)) for each in (lines, (risk * 10**RISK_DECIMALS).round())]
    )
    shares = totals / np.maximum(totals.sum(axis=0), np.finfo(float).tiny)
    parts = _balanced(shares, min(count, len(names)))
    return [int(part) + 1 for part in pd.factorize(parts[file_of_row])[0]]


def _balanced(shares: NDArray[np.float64], count: int) -> NDArray[np.intp]:
    """Returns a part for each file, given its shares of the lines and of the risk.

    The parts are most even when the sum of the squares of their shares is smallest. The files are dealt out, the
    largest first, and then moved or swapped for as long as that lowers the sum.
    """
    parts, loads = np.zeros(len(shares), np.intp), np.zeros((count, 2))
    for file in np.argsort(-shares.sum(axis=1), kind="stable"):
        parts[file] = np.argmin((loads * shares[file]).sum(axis=1))
        loads[parts[file]] += shares[file]
    # A move is a swap with an empty file, so each part gets one of those.
    shares, parts = np.vstack([shares, np.zeros((count, 2))]), np.concatenate([parts, np.arange(count)])
    files = len(parts) - count
    for _ in range(_MOST_ROUNDS):
        before = parts.copy()
        for file in range(files):
            own, given = parts[file], shares[file] - shares
            gains = (given * (loads[own] - loads[parts] - given)).sum(axis=1)
            if gains[other := int(np.argmax(gains))] > _SMALLEST_GAIN:
                loads[own] -= given[other]
                loads[parts[other]] += given[other]
                parts[file] = parts[other]
                if other < files:
                    parts[other] = own
        if (parts == before).all():
            break
    return parts[:files]
