"""Parses a compiler's command line. Nothing that it names is run, and only the options listed here are used."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

Option = Literal["quoted", "folder", "system", "late", "macros", "forced", "-D", "-U", "standard", "language"]

# Each takes its value in the same word or in the next.
_OPTIONS: dict[str, Option] = {
    "-iquote": "quoted",
    "-I": "folder",
    "--include-directory": "folder",
    "--include-path": "folder",
    "-isystem": "system",
    "--system-include": "system",
    "-imsvc": "system",
    "-external:I": "system",
    "-idirafter": "late",
    "--include-directory-after": "late",
    "-imacros": "macros",
    "--imacros": "macros",
    "-include": "forced",
    "--include": "forced",
    "--pre-include": "forced",
    "-FI": "forced",
    "-D": "-D",
    "--define-macro": "-D",
    "-U": "-U",
    "--undefine-macro": "-U",
    "-std": "standard",
    "--std": "standard",
    "-x": "language",
}
_OPTION = re.compile("(" + "|".join(sorted(_OPTIONS, key=len, reverse=True)) + r")(?:(?<=std):|=)?(.*)", re.DOTALL)
_PASSING_ON = frozenset(["-Xclang", "-Xpreprocessor"])
_WITH_OTHER_VALUE = frozenset(["-o", "-MF", "-MT", "-MQ", "-MJ", "-Xlinker", "-Xassembler", "-include-pch", "-mllvm"])
_RESPONSE_OPTIONS = ("--options-file", "-optf")  # nvcc's
_MSVC = re.compile(r"(?i)(?:.*[\\/])?(?:cl|clang-cl(?:-[\d.]+)?|icl|icx-cl)(?:\.exe)?")
_MSVC_LANGUAGES = {"-TP": "-xc++", "-Tp": "-xc++", "-TC": "-xc", "-Tc": "-xc"}
_MSVC_OPTION = re.compile(r"/(?:[IDU]|FI|T[PpCc]|std:|external:I|imsvc|clang:|link$)")

# The format makes only `"` and `\` special, but many tools quote with `'` as a shell does. So that is a quote where
# a value starts, and an apostrophe within one.
_POSIX_PART = re.compile(
    r"""(?P<space>\s+) | "(?P<double>(?:[^"\\]|\\.)*+)" | \\(?P<escaped>.)
      | (?:(?<![^\s='",(])|(?<=-[DIU]))'(?P<single>[^']*+)' | (?P<plain>[^\s"\\']+|.)""",
    re.VERBOSE | re.DOTALL,
)
_WINDOWS_WORD = re.compile(r'(?:\\[\\"]|"(?:\\[\\"]|[^"])*+"?|[^\s"])++')


def split(command: str, is_windows: bool) -> list[str]:
    """Splits a command into arguments, by the quoting rules of Windows or POSIX.

    By POSIX rules, an unclosed double quote raises a ValueError.
    """
    if is_windows:  # a backslash is special only before a quote
        return [re.sub(r'(\\*)"', _windows_quote, word) for word in _WINDOWS_WORD.findall(command)]
    words = [""]
    for part in _POSIX_PART.finditer(command):
        kind = part.lastgroup or ""
        if part[0] == '"':
            raise ValueError("a quote in its compile command is not closed")
        if kind == "space":
            words.append("")
        else:
            words[-1] += re.sub(r'\\(["\\$`])', r"\1", part[kind]) if kind == "double" else part[kind]
    return list(filter(None, words))


def _windows_quote(match: re.Match[str]) -> str:
    pairs, is_escaped = divmod(len(match[1]), 2)
    return "\\" * pairs + '"' * is_escaped


def expand_response_files(words: Iterable[str], read: Callable[[str], list[str]]) -> Iterator[str]:
    """Yields the arguments with each `@file` replaced by those that `read` returns for it.

    A repeated `@file` is dropped.
    """
    pending, seen = list(words)[::-1], set()
    while pending:
        word = pending.pop()
        if word in _RESPONSE_OPTIONS and pending:
            word = "@" + pending.pop()
        if not word.startswith("@"):
            yield word
        elif word not in seen:
            seen.add(word)
            pending += reversed(read(word[1:]))


def options(words: list[str]) -> Iterator[tuple[Option, str]]:
    """Yields each supported option of a GCC, Clang or MSVC command line, with its value."""
    modes = [word.partition("=")[2] for word in words if word.startswith("--driver-mode=")]
    is_msvc = modes[-1] == "cl" if modes else any(map(_MSVC.fullmatch, words[:2]))  # the first may be ccache
    rest = _unwrapped(words, is_msvc)
    for word in rest:
        if word in _WITH_OTHER_VALUE:
            next(rest, "")
        elif match := _OPTION.fullmatch(word):
            option, value = _OPTIONS[match[1]], match[2] or next(rest, "")
            yield option, re.sub(r"^(\w+)#", r"\1=", value) if is_msvc and option == "-D" else value


def _unwrapped(words: list[str], is_msvc: bool) -> Iterator[str]:
    """Yields the arguments with MSVC's `/D` rewritten as `-D`, and with `-Wp,` and `-Xclang` options unwrapped."""
    for word in words:
        if is_msvc:
            word = "-" + word[1:] if _MSVC_OPTION.match(word) else word
            word = _MSVC_LANGUAGES.get(word[:3], word.removeprefix("-clang:"))
        if word == "--" or (is_msvc and word == "-link"):
            return
        if word.startswith("-Wp,"):
            yield from word.split(",")[1:]
        elif word not in _PASSING_ON:
            yield word
