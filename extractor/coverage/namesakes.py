"""Choosing among files that all fit one path in a coverage report, such as the `Util.java` of several modules."""

from collections import defaultdict
from collections.abc import Iterable

from extractor.coverage.known_files import Parts

Files = frozenset[Parts]


class Namesakes:
    """The source files that all match one path in a coverage report, with methods to narrow them down to one."""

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
        """Returns the leading folders of a file's path: what is left after removing the path in the coverage report."""
        is_in_path = len(file) >= len(self._ending) and file[-len(self._ending)].lower() == self._ending[0].lower()
        return file[: -len(self._ending)] if is_in_path else file[:-1]  # a package need not be in the folders

    def named(self, files: Files, names: Iterable[str]) -> Files:
        """Returns the candidate files whose paths contain folders with these names.

        A name that would leave no candidate is ignored.
        """
        for found in sorted((self._by_name.get(name.lower(), frozenset()) for name in names), key=len):
            files = files & found or files
        return files

    def based_in(self, files: Files, bases: set[Parts]) -> Files:
        """Returns the candidate files whose leading folders (see `base`) are in `bases`, or all of them if none are."""
        if len(bases) < len(files):
            found = frozenset(base + self._ending for base in bases) & files
        else:
            found = frozenset(file for file in files if self.base(file) in bases)
        return found or files

    def around(self, files: Files, folder: Parts) -> Files:
        """Returns the candidate files in the innermost module that contains `folder`, or all if there is none."""
        for end in range(len(folder), 0, -1):
            if found := files & self._by_module.get(folder[:end], frozenset()):
                return found
        return files


def _module(base: Parts, file: Parts) -> Parts:
    """Returns the folder of the module: a Java source root lies inside it, and a C++ path starts at it."""
    if "src" in base:
        return base[: base.index("src")]
    return base[:-1] if file[-1].endswith(".java") and len(base) > 1 else base
