"""Matching the methods of two revisions, including methods that were renamed or moved."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence

from extractor.diffing.parts import Part, join_tokens
from extractor.names import simple_name

Pair = tuple[Part, Part]  # before and after

_MIN_TOKENS = 20  # to match a method by its text alone, because many short methods are identical
_MIN_SIMILARITY = 0.5  # the share of statements that two versions of a method must have in common
_MAX_HOLDERS = 50  # a statement in more methods than this says nothing, and would take quadratic time


def match_methods(before: Sequence[Part], after: Sequence[Part]) -> list[Pair]:
    """Pairs each old method with its new version, if it has one. The most reliable criteria are tried first."""
    old, new = dict.fromkeys(before), dict.fromkeys(after)
    pairs = []

    def take(found: list[Pair]) -> None:
        for was, now in found:
            if was in old and now in new:
                del old[was], new[now]
                pairs.append((was, now))

    for key in _EXACT_CRITERIA:
        take(list(_with_equal(key, list(old), list(new))))
    take(_most_similar(list(old), list(new)))
    take(list(_with_equal(_name_in_class, list(old), list(new))))
    return pairs


def _owner(part: Part) -> str:
    return simple_name(part.entity.parent.name) if part.entity.parent else ""


def _signature(part: Part) -> Hashable:
    """Returns the class and signature, or None in an anonymous class, whose number changes when another is added."""
    assert part.method and part.entity.parent
    return None if part.method.in_anonymous_class else (part.entity.parent.name, part.method.member)


def _name_in_class(part: Part) -> Hashable:
    return part.entity.file, _owner(part), part.entity.name


_EXACT_CRITERIA: list[Callable[[Part], Hashable]] = [
    lambda part: (part.entity.file, _signature(part), part.entity.name, part.text),
    lambda part: (signature := _signature(part)) and (part.entity.file, signature),
    lambda part: (_owner(part), part.entity.name, part.text),
    _signature,
    lambda part: (simple_name(part.entity.name), part.text),
    lambda part: (part.entity.file, part.text),
    lambda part: part.text if len(part.tokens) >= _MIN_TOKENS or part.entity.name == _owner(part) else None,
    lambda part: _signature(part) and _owner(part) and part.method and (_owner(part), part.method.member),
]


def _with_equal(key: Callable[[Part], Hashable], old: list[Part], new: list[Part]) -> Iterator[Pair]:
    waiting: defaultdict[Hashable, deque[Part]] = defaultdict(deque)
    for part in old:
        waiting[key(part)].append(part)
    for part in new:
        if (own := key(part)) and waiting[own]:
            yield waiting[own].popleft(), part


def _most_similar(old: list[Part], new: list[Part]) -> list[Pair]:
    """Pairs the methods that were edited as well as renamed or moved. The most similar pairs come first."""
    statements = {part: {join_tokens(each) for each in part.statements if len(each) > 2} for part in (*old, *new)}
    holders = defaultdict(list)
    for at, part in enumerate(old):
        for statement in statements[part]:
            holders[statement].append(at)
    found = []
    for place, part in enumerate(new):
        distinctive = (holders[each] for each in statements[part] if len(holders[each]) <= _MAX_HOLDERS)
        for at, shared in Counter(at for own in distinctive for at in own).items():
            similarity = 2 * shared / (len(statements[part]) + len(statements[old[at]]))
            has_same_name = (part.entity.file, part.entity.name) == (old[at].entity.file, old[at].entity.name)
            if has_same_name or (similarity >= _MIN_SIMILARITY and shared > 2):
                found.append((-similarity - has_same_name, at, place))
    return [(old[at], new[place]) for _, at, place in sorted(found)]
