"""Choosing among files that all fit one path in a coverage report, such as the `Util.java` of several modules."""

from collections import defaultdict
from collections.abc import Iterable

from extractor.coverage.known_files import Parts

Files = frozenset[Parts]


class Namesakes:
    """The files that fit one reported path. They are indexed once, because a report can list that path many times."""

    def __init__(self, files: Files, ending: Parts) -> None:
        self.files = files
        self._ending = ending
        by_name, by_module = defaultdict(set), defaultdict(set)
        for file in files:
            base = self.base(file)
            for name in base:
                by_name[name.lower()].add(file)
            by_module[_module(base, file)].add(file)
        self._by_name = {name: frozenset(each) for name, each in by_name.items()}
        self._by_module = {module: frozenset(each) for module, each in by_module.items()}

    def base(self, file: Parts) -> Parts:
        """Returns the folder that the reported path is relative to, if it means this file."""
        is_in_path = len(file) >= len(self._ending) and file[-len(self._ending)].lower() == self._ending[0].lower()
        return file[: -len(self._ending)] if is_in_path else file[:-1]  # a package need not be in the folders

    def named(self, files: Files, names: Iterable[str]) -> Files:
        """Narrows the files to those in folders of these names. A name that none of them has is passed over."""
        for found in sorted((self._by_name.get(name.lower(), frozenset()) for name in names), key=len):
            files = files & found or files
        return files

    def based_in(self, files: Files, bases: set[Parts]) -> Files:
        """Narrows the files to those with one of these bases, if there are any."""
        if len(bases) < len(files):
            found = frozenset(base + self._ending for base in bases) & files
        else:
            found = frozenset(file for file in files if self.base(file) in bases)
        return found or files

    def around(self, files: Files, folder: Parts) -> Files:
        """Narrows the files to those of the innermost module that holds this folder, if there is one."""
        for end in range(len(folder), 0, -1):
            if found := files & self._by_module.get(folder[:end], frozenset()):
                return found
        return files


def _module(base: Parts, file: Parts) -> Parts:
    """Returns the folder of the module: a Java source root lies inside it, and a C++ path starts at it."""
    if "src" in base:
        return base[: base.index("src")]
    return base[:-1] if file[-1].endswith(".java") and len(base) > 1 else base
