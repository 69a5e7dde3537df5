"""Which method of one revision is which of another, also under a new name or in a new place."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence

from extractor.diffing.parts import Part, join_tokens
from extractor.names import simple_name

Pair = tuple[Part, Part]  # before and after

_FEWEST_TOKENS = 20  # for a method to be known by its text alone: many short ones read the same
_ALIKE = 0.5  # the share of their statements that two versions of one method have in common
_MOST_HOLDERS = 50  # a statement that more methods have tells nothing, and would make time grow with their square


def match_methods(before: Sequence[Part], after: Sequence[Part]) -> list[Pair]:
    """Surer signs come first, and each part is in at most one pair."""
    old, new = dict.fromkeys(before), dict.fromkeys(after)
    pairs = []

    def take(found: list[Pair]) -> None:
        for was, now in found:
            if was in old and now in new:
                del old[was], new[now]
                pairs.append((was, now))

    for key in _SURE_SIGNS:
        take(list(_with_equal(key, list(old), list(new))))
    take(_most_alike(list(old), list(new)))
    take(list(_with_equal(_name_in_class, list(old), list(new))))
    return pairs


def _owner(part: Part) -> str:
    return simple_name(part.entity.parent.name) if part.entity.parent else ""


def _signature(part: Part) -> Hashable:
    """Anonymous classes are numbered, so one more of them renames the rest."""
    assert part.method and part.entity.parent
    return None if part.method.in_anonymous_class else (part.entity.parent.name, part.method.member)


def _name_in_class(part: Part) -> Hashable:
    return part.entity.file, _owner(part), part.entity.name


_SURE_SIGNS: list[Callable[[Part], Hashable]] = [
    lambda part: (part.entity.file, _signature(part), part.entity.name, part.text),
    lambda part: (signature := _signature(part)) and (part.entity.file, signature),
    lambda part: (_owner(part), part.entity.name, part.text),
    _signature,
    lambda part: (simple_name(part.entity.name), part.text),
    lambda part: (part.entity.file, part.text),
    lambda part: part.text if len(part.tokens) >= _FEWEST_TOKENS or part.entity.name == _owner(part) else None,
    lambda part: _signature(part) and _owner(part) and part.method and (_owner(part), part.method.member),
]


def _with_equal(key: Callable[[Part], Hashable], old: list[Part], new: list[Part]) -> Iterator[Pair]:
    waiting: defaultdict[Hashable, deque[Part]] = defaultdict(deque)
    for part in old:
        waiting[key(part)].append(part)
    for part in new:
        if (own := key(part)) and waiting[own]:
            yield waiting[own].popleft(), part


def _most_alike(old: list[Part], new: list[Part]) -> list[Pair]:
    """Those that were edited as well as renamed or moved, the most alike first."""
    statements = {part: {join_tokens(each) for each in part.statements if len(each) > 2} for part in (*old, *new)}
    holders = defaultdict(list)
    for at, part in enumerate(old):
        for statement in statements[part]:
            holders[statement].append(at)
    found = []
    for place, part in enumerate(new):
        telling = (holders[each] for each in statements[part] if len(holders[each]) <= _MOST_HOLDERS)
        for at, shared in Counter(at for own in telling for at in own).items():
            likeness = 2 * shared / (len(statements[part]) + len(statements[old[at]]))
            is_namesake = (part.entity.file, part.entity.name) == (old[at].entity.file, old[at].entity.name)
            if is_namesake or (likeness >= _ALIKE and shared > 2):
                found.append((-likeness - is_namesake, at, place))
    return [(old[at], new[place]) for _, at, place in sorted(found)]
