"""Patches copies of libc++ headers so that they parse faster, and still bind the same names in any valid code.

Nearly half of the compiler's time goes on instantiating the library's classes. So they lose what no name in a tree can
be bound to: their checks of their own arguments, their padding, and the traits that only their function bodies read.

The compiler cannot skip the body of a `constexpr` function, and instantiates it wherever it is used. Since C++20, that
is every method of `string` and `vector`. Few programs call those at compile time, so a unit is first parsed with them
as they were in C++17, and again as they are if it then has an error about a constant.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from extractor.cpp.compiler.libclang import Diagnostic
from extractor.cpp.compiler.mirror import VIRTUAL_FOLDER, Mirror
from extractor.cpp.project.flags import CPP_LIBRARY, Flags

# These macros serve only the linker, the debugger and warnings, and occur on nearly every declaration.
_UNNEEDED_MACROS = (
    *("HIDE_FROM_ABI", "HIDE_FROM_ABI_VIRTUAL", "NODEBUG", "PUSH_EXTENSION_DIAGNOSTICS", "POP_EXTENSION_DIAGNOSTICS"),
    *("SUPPRESS_DEPRECATED_PUSH", "SUPPRESS_DEPRECATED_POP"),
)
_CONSTEXPR_CONTAINERS = ("string", "__vector/vector.h", "__vector/vector_bool.h", "__split_buffer")
_MOST_INSTANTIATED = (
    *_CONSTEXPR_CONTAINERS,
    *("__memory/allocator.h", "__memory/allocator_traits.h", "__memory/shared_ptr.h", "__memory/unique_ptr.h"),
    *("__hash_table", "unordered_map", "unordered_set", "__tree", "map", "set", "deque", "list"),
    *("__iterator/reverse_iterator.h", "__iterator/wrap_iter.h", "__utility/pair.h", "optional", "tuple"),
)
_NEVER_BOUND = re.compile(rb'\n +(?:static_assert\(|using __trivially_relocatable )(?:[^";]|"(?:[^"\\]|\\.)*")*;')
_STANDARD_TRAITS = b"""
#if _LIBCPP_STD_VER >= 20
template <class _Value> requires (!requires { typename allocator<_Value>::pointer; })
struct allocator_traits<allocator<_Value>> {
  using _Alloc = allocator<_Value>;
  using allocator_type = _Alloc;
  using value_type = _Value;
  using pointer = _Value*;
  using const_pointer = const _Value*;
  using void_pointer = void*;
  using const_void_pointer = const void*;
  using difference_type = ptrdiff_t;
  using size_type = size_t;
  using propagate_on_container_copy_assignment = false_type;
  using propagate_on_container_move_assignment = true_type;
  using propagate_on_container_swap = false_type;
  using is_always_equal = true_type;
"""
_ABOUT_A_CONSTANT = re.compile(r"\bconst(?:ant|expr|eval|init)\b|literal type|variable length|explicitly-specified")
_LIGHTER, _NO_CONSTEXPR = "lighter", "no-constexpr"  # folders of the mirror


def add_headers(mirror: Mirror) -> None:
    """Writes patched libc++ headers into the temporary folder that libclang reads, unless they are already there."""
    if (mirror.folder / _LIGHTER).exists():
        return
    macros = "".join(f"#undef _LIBCPP_{name}\n#define _LIBCPP_{name}\n" for name in _UNNEEDED_MACROS)
    macros += "#define _LIBCPP_ABI_NO_COMPRESSED_PAIR_PADDING\n"
    mirror.add(f"{_LIGHTER}/__config", f"#pragma once\n#include_next <__config>\n{macros}".encode())
    for name in _MOST_INSTANTIATED:
        text = _NEVER_BOUND.sub(b"", (CPP_LIBRARY / name).read_bytes())
        mirror.add(f"{_LIGHTER}/{name}", _with_standard_traits(text) if name.endswith("allocator_traits.h") else text)
        if name in _CONSTEXPR_CONTAINERS:
            text = text.replace(b"_LIBCPP_CONSTEXPR_SINCE_CXX20", b"")
            mirror.add(f"{_NO_CONSTEXPR}/{name}", text.replace(b"constexpr basic_string<", b"basic_string<"))


def _with_standard_traits(text: bytes) -> bytes:
    """Adds a specialization of `allocator_traits` for `std::allocator`, which spares each container a dozen lookups.

    Since C++20 `std::allocator` has no `pointer` member, which tells it from a tree's own specialization.

    Since C++20 that one names no `pointer`, by which it is told from a tree's own specialization of `std::allocator`.
    """
    start = text.index(b"#ifndef _LIBCPP_CXX03_LANG", text.index(b"struct allocator_traits {"))
    end = text.index(b"\n};\n", start) + len(b"\n};\n")
    members = text[start:end].replace(b"__allocator_traits_rebind_t<allocator_type, _Tp>", b"allocator<_Tp>")
    return text[:end] + _STANDARD_TRAITS + members + b"#endif\n" + text[end:]


def folders(flags: Flags, without_constexpr: bool) -> list[Path]:
    """Returns the folders of patched headers, to be searched before libc++.

    `without_constexpr` adds the folder whose containers have `constexpr` removed. C code needs no patches.
    """
    return [VIRTUAL_FOLDER / _NO_CONSTEXPR] * without_constexpr + [VIRTUAL_FOLDER / _LIGHTER] * flags.is_cpp


def has_constexpr_containers(flags: Flags) -> bool:
    """Returns whether the standard is C++20 or later, where `string` and `vector` are `constexpr`."""
    return "++2" in flags.standard


def may_need_constexpr(errors: Iterable[Diagnostic]) -> bool:
    """Returns whether any error may be caused by the removal of `constexpr` from the containers."""
    return any(_ABOUT_A_CONSTANT.search(text) for error in errors for text in (error.text, *error.notes))
