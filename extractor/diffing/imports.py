"""Finding the Java imports whose change gives a name another meaning. Other changes of imports are not listed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from extractor.diffing.layout import Declaration
from extractor.diffing.parts import Part, Token


class Imports:
    """The package and import declarations of one version of a Java file."""

    def __init__(self, file: Part, declarations: Sequence[Declaration], is_sibling: Callable[[str], bool]) -> None:
        self._file = file
        self.is_sibling = is_sibling  # says whether the file's own package has a class of this name
        self.package = ""
        self.package_tokens: list[Token] = []
        self.by_name: defaultdict[str, dict[str, Declaration]] = defaultdict(dict)  # name -> where it comes from
        for each in declarations:
            target = "".join(token.text for token in each.tokens[1:-1] if token.text != "static")
            if each.tokens[0].text == "package":
                self.package, self.package_tokens = target, each.tokens
            else:
                is_module = each.text.startswith("import module ") and each.tokens[2].text != "."
                source, _, name = (target, "", "*") if is_module else target.rpartition(".")
                self.by_name[name][source] = each

    def names_used(self) -> set[str]:
        """Returns the words of the file's code that do not follow a dot."""
        return set(_unqualified_words(self._file))

    def finds_without_import(self, name: str, source: str) -> bool:
        """Returns whether `name` would resolve to the package `source` even without a single-type import.

        It would if `source` is the file's own package, or is `java.lang` or imported with `*` and the name is not
        shadowed.
        """
        if source == self.package:
            return True
        return not self.is_sibling(name) and (source == "java.lang" or source in self.by_name["*"])


def _unqualified_words(part: Part) -> Iterator[str]:
    yield from (now.text for last, now in zip(part.tokens, part.tokens[1:], strict=False) if last.text != ".")
    yield from (token.text for token in part.tokens[:1])
    for child in part.children:
        yield from (token.text for token in child.tokens[:1])
        yield from _unqualified_words(child)


def imports_that_matter(old: Imports, new: Imports, moved: Mapping[str, str]) -> tuple[list[Token], list[Token]]:
    """Returns the tokens of the deleted and the added imports that change what a name means.

    `moved` maps the old names of the classes and packages that the change moved to their new names. An import that
    follows such a move still means the same code.
    """
    lost: list[Declaration] = []
    gained: list[Declaration] = []
    used = old.names_used() & new.names_used()
    for name in (old.by_name.keys() | new.by_name.keys()) - {"*"}:
        was, now = old.by_name[name], new.by_name[name]
        gone = [source for source in was if source not in now]
        come = [source for source in now if source not in was]
        if was and now:
            followed = {source: _now_in(source, name, moved) for source in gone}
            gone = [source for source in gone if followed[source] not in come]
            come = [source for source in come if source not in followed.values()]
        elif name in used:
            implicit = {_now_in(source, name, moved) for source in (old.package, *old.by_name["*"])} - {""}
            gone = [each for each in gone if not new.finds_without_import(name, _now_in(each, name, moved) or each)]
            come = [each for each in come if not (old.finds_without_import(name, each) or each in implicit)]
        else:
            continue
        lost += [was[source] for source in gone]
        gained += [now[source] for source in come]
    gone, come = _replaced_wildcards(old, new, moved)
    lost += [old.by_name["*"][source] for source in gone]
    gained += [new.by_name["*"][source] for source in come]
    return [token for each in lost for token in each.tokens], [token for each in gained for token in each.tokens]


def finds_other_class(old: Imports, new: Imports, moved: Mapping[str, str]) -> bool:
    """Returns whether a file that changed its package uses a name that now means another class, of that package."""
    for name in old.names_used() & new.names_used():
        if new.is_sibling(name) and not (old.by_name.get(name) or new.by_name.get(name)):
            sources = [old.package] if old.is_sibling(name) else old.by_name["*"]
            if all(new.package != (_now_in(source, name, moved) or source) for source in sources):
                return True
    return False


def _now_in(source: str, name: str, moved: Mapping[str, str]) -> str:
    """Returns the package or class to which the change moved `source.name`, or "" if it did not move it."""
    if f"{source}.{name}" in moved:
        return moved[f"{source}.{name}"].rpartition(".")[0]
    return moved.get(source, "")


def _replaced_wildcards(old: Imports, new: Imports, moved: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """Returns the wildcards that took each other's place. One that is only added or deleted can hide no name."""

    def only_in(one: Imports, other: Imports) -> list[str]:
        known = {source for sources in other.by_name.values() for source in sources}
        return [source for source in one.by_name["*"] if source not in known]

    gone = [source for source in only_in(old, new) if moved.get(source) not in new.by_name["*"]]
    come = only_in(new, old)
    return (gone, come) if gone and come else ([], [])
