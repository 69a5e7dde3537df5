"""The levels at which code is measured. This has a file of its own so that the command line can import it quickly."""

from typing import Literal

Level = Literal["file", "class", "method", "module"]
