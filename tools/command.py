"""How the tools start the `faultrank` command."""

import sys

# Python looks for the packages in the current folder first, so the code of that checkout is what runs.
FAULTRANK = [sys.executable, "-c", "from faultrank.cli import main; main()"]
