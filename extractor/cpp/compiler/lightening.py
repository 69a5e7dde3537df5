"""A lighter libc++, whose declarations cost less to read and bind the same names.

The compiler cannot skip the body of a `constexpr` function, and instantiates it wherever it is used. Since C++20, that
is every method of `string` and `vector`. Few programs call those at compile time, so a unit is first parsed with them
as they were in C++17, and again as they are if it then has an error about a constant.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from extractor.cpp.compiler.libclang import Diagnostic
from extractor.cpp.compiler.mirror import SEEN_AT, Mirror
from extractor.cpp.project.flags import CPP_LIBRARY, Flags

# They are for the linker and the debugger, and stand on nearly every declaration.
_ATTRIBUTES = ("HIDE_FROM_ABI", "HIDE_FROM_ABI_VIRTUAL", "NODEBUG")
_CONTAINERS = ("string", "__vector/vector.h", "__vector/vector_bool.h", "__split_buffer")
_ABOUT_A_CONSTANT = re.compile(r"\bconst(?:ant|expr|eval|init)\b|literal type|variable length|explicitly-specified")
_NO_ATTRIBUTES, _NO_CONSTEXPR = "no-attributes", "no-constexpr"  # folders of the mirror


def add_headers(mirror: Mirror) -> None:
    macros = "".join(f"#undef _LIBCPP_{name}\n#define _LIBCPP_{name}\n" for name in _ATTRIBUTES)
    mirror.add(f"{_NO_ATTRIBUTES}/__config", f"#pragma once\n#include_next <__config>\n{macros}".encode())
    for name in _CONTAINERS:
        text = (CPP_LIBRARY / name).read_bytes().replace(b"_LIBCPP_CONSTEXPR_SINCE_CXX20", b"")
        mirror.add(f"{_NO_CONSTEXPR}/{name}", text.replace(b"constexpr basic_string<", b"basic_string<"))


def folders(flags: Flags, without_constexpr: bool) -> list[Path]:
    """To search before libc++."""
    return [SEEN_AT / _NO_ATTRIBUTES] * flags.is_cpp + [SEEN_AT / _NO_CONSTEXPR] * without_constexpr


def has_constexpr_containers(flags: Flags) -> bool:
    return "++2" in flags.standard


def may_need_constexpr(errors: Iterable[Diagnostic]) -> bool:
    return any(_ABOUT_A_CONSTANT.search(text) for error in errors for text in (error.text, *error.notes))
