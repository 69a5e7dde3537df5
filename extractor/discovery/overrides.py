"""File roles that a tree declares: in faultrank.toml, in .gitattributes, or by having a submodule or build output."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from posixpath import basename

from pathspec import GitIgnoreSpec

import grammars
from extractor.discovery.listing import Listing
from extractor.discovery.patterns import git_globs, user_globs
from extractor.discovery.reading import read_optional
from extractor.discovery.tree import Role

_ATTRIBUTES: dict[str, Role] = {"linguist-vendored": "vendored", "linguist-generated": "generated"}
_LINE = re.compile(r'\s*(?:"([^"]*)"|([^\s#!]\S*))\s(.*)')


class RoleOverrides:
    """The tree's own declarations of which files are production, test, generated or vendored code."""

    def __init__(self, root: Path, listing: Listing, declared: Mapping[Role, Sequence[str]]) -> None:
        self._declared = {role: user_globs(globs) for role, globs in declared.items()}
        self._submodules = tuple(listing.submodules)
        self._attributes: list[tuple[str, GitIgnoreSpec, Role, bool | None]] = []
        layout = grammars.load("files")["layout"]
        builds = []
        for path in sorted(listing.files, key=len):  # a deeper .gitattributes overrides those above it
            name = basename(path)
            folder = path.removesuffix(name)
            if name == ".gitattributes":
                self._attributes += [(folder, *rule) for rule in _rules(read_optional(root / path))]
            elif folder and name in layout["build_output"]:
                builds.append(folder)
            elif name in layout["projects"]:
                builds += [f"{folder}{output}/" for output in layout["project_output"]]
        # A folder with a build file is source, whatever its name and even if it was built in place.
        build_files = ["CMakeLists.txt", *layout["projects"]]
        self._builds = tuple(path for path in builds if listing.files.isdisjoint(path + name for name in build_files))

    def role(self, path: str, guess: Role) -> Role:
        """Returns the role that the tree declares for a file, or `guess` if it declares none."""
        for role, globs in self._declared.items():
            if globs.match_file(path):
                return role
        attributes: dict[Role, bool | None] = {}
        for folder, glob, role, value in self._attributes:
            if path.startswith(folder) and glob.match_file(path.removeprefix(folder)):
                attributes[role] = value
        for role in _ATTRIBUTES.values():
            if attributes.get(role):
                return role
        if path.startswith(self._submodules) and attributes.get("vendored") is not False:
            return "vendored"
        if path.startswith(self._builds) and guess == "production" and "/src/main/" not in path:
            guess = "generated"
        return "production" if attributes.get(guess) is False else guess


def _rules(text: str) -> Iterator[tuple[GitIgnoreSpec, Role, bool | None]]:
    """Yields the glob, role and state of each role attribute in .gitattributes: set, unset, or None for `!name`."""
    for line in text.split("\n"):
        if match := _LINE.match(line):
            for attribute in match[3].split():
                name, _, value = attribute.lstrip("-!").partition("=")
                if name in _ATTRIBUTES:
                    state = None if attribute[0] == "!" else attribute[0] != "-" and value != "false"
                    yield git_globs([match[1] or match[2] or ""]), _ATTRIBUTES[name], state
