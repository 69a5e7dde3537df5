"""The patterns in which grammars/ lists qualified names.

`*` stands for any text without `::`, `**` for any text, and `{a,b}` for either. A pattern that starts with `!` is an
exception to its list.
"""

import re
from collections.abc import Sequence

_SIGNS = {"**": ".*", "*": "[^:]*", "{": "(?:", "}": ")", ",": "|"}


def compile_names(names: Sequence[str], additions: Sequence[str] = ()) -> re.Pattern[str]:
    """Returns a regular expression whose full matches are the listed names.

    A name that starts with `!` is an exception, and is not matched. `additions` are matched in spite of exceptions.
    """
    exceptions = _alternatives([name[1:] for name in names if name.startswith("!")])
    listed = _alternatives([name for name in names if not name.startswith("!")])
    return re.compile(f"(?!{exceptions}$){listed}|{_alternatives(additions)}")


def _alternatives(names: Sequence[str]) -> str:
    parts = (re.sub(r"\*\*|\W", lambda sign: _SIGNS.get(sign[0], re.escape(sign[0])), name) for name in names)
    return f"(?:{'|'.join(parts) or '(?!)'})"
