"""The flags that a file is parsed with."""

import os
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from clang.cindex import Config

import grammars

# The wheel's own libc++ is used on every machine, so that no result depends on which compiler is installed.
CPP_LIBRARY = Path(Config.libcxx_dir)
BUILT_IN_HEADERS = Path(Config.resource_dir) / "include"
STANDARD_MODULE = grammars.FOLDER / "cpp_library" / "std_module"
C_LIBRARY_STUBS = grammars.FOLDER / "c_library"

_ALWAYS = (
    "-nostdinc",
    "-Wno-everything",
    "-ferror-limit=0",
    "-fno-spell-checking",
    "-fdeclspec",
    "-fno-builtin",
    *(() if sys.platform == "win32" else ("-fPIC",)),  # Qt refuses to be compiled without it
)
# For an MSVC target, libc++ would take `new`, `std::exception` and `std::type_info` from the headers of that compiler.
_WITHOUT_C_LIBRARY = ("-D_LIBCPP_NO_VCRUNTIME",)
_FOR_CPP = (
    "-fno-access-control",
    "-fno-delayed-template-parsing",
    '-Dexport=extern "C++"',  # a module is read as plain code: libclang does not show what it exports
    "-D_LIBCPP_DISABLE_AVAILABILITY",
    "-D_LIBCPP_DISABLE_VISIBILITY_ANNOTATIONS",
    *(
        f"-D_LIBCPP_ENABLE_CXX{feature}"
        for feature in (
            "17_REMOVED_AUTO_PTR",
            "17_REMOVED_BINDERS",
            "17_REMOVED_RANDOM_SHUFFLE",
            "17_REMOVED_UNARY_BINARY_FUNCTION",
            "17_REMOVED_UNEXPECTED_FUNCTIONS",
        )
    ),
)


@dataclass(frozen=True, order=True)
class Flags:
    """The compiler options that affect how a file is parsed."""

    standard: str  # such as "gnu++17" or "gnu11"
    macros: tuple[str, ...] = ()  # "-DNAME=VALUE" and "-UNAME"
    folders: tuple[Path, ...] = ()  # to search for headers, in order
    forced: tuple[Path, ...] = ()  # headers that come before the file's first line

    @property
    def is_cpp(self) -> bool:
        """Returns whether the language is C++ and not C."""
        return "++" in self.standard

    def system_folders(self) -> list[Path]:
        """Returns the system include folders, in search order."""
        folders = c_library_folders()
        lacks_c_library = not any((folder / "stdio.h").is_file() for folder in folders)
        return [
            *[CPP_LIBRARY, STANDARD_MODULE.parent] * self.is_cpp,
            BUILT_IN_HEADERS,
            *folders,
            *[C_LIBRARY_STUBS] * lacks_c_library,
        ]

    def arguments(self, overrides: Sequence[Path] = ()) -> list[str]:
        """Returns the arguments for libclang. `overrides` are folders with replacements for system headers."""
        system = self.system_folders()
        folders = [f"-isystem{folder}" for folder in (*self.folders, *overrides, *system)]
        alone = _WITHOUT_C_LIBRARY * (C_LIBRARY_STUBS in system)
        return [f"-std={self.standard}", *_ALWAYS, *_FOR_CPP * self.is_cpp, *alone, *self.macros, *folders]


def c_library_folders() -> list[Path]:
    """Returns this machine's include folders for the C library and for installed packages."""
    if sys.platform == "win32":
        names = os.environ.get("INCLUDE", "").split(os.pathsep)
    elif sys.platform == "darwin":
        kit = os.environ.get("SDKROOT", "/Library/Developer/CommandLineTools/SDKs/MacOSX.sdk")
        names = ["/usr/local/include", "/opt/homebrew/include", f"{kit}/usr/include"]
    else:
        names = ["/usr/local/include", f"/usr/include/{sysconfig.get_config_var('MULTIARCH')}", "/usr/include"]
    return [Path(name) for name in names if name and Path(name).is_dir()]
