"""Matching the methods, classes and files of two revisions, including those that were renamed or moved."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from posixpath import basename

from extractor.diffing.layout import Declaration, Layout
from extractor.diffing.parts import Part, join_tokens, share_of_common_words
from extractor.names import simple_name

Pair = tuple[Part, Part]  # before and after

_MIN_TOKENS = 20  # to match a method by its text alone, because many short methods are identical
_MIN_SIMILARITY = 0.5  # the share of statements that two versions of a method must have in common
_MIN_COMMON_WORDS = 0.6  # to match methods of one name in different classes
_MAX_HOLDERS = 50  # a statement in more methods than this says nothing, and would take quadratic time


class _Matcher:
    """Collects pairs. A part that is already in a pair is not matched again."""

    def __init__(self, before: Sequence[Part], after: Sequence[Part]) -> None:
        self.old, self.new = dict.fromkeys(before), dict.fromkeys(after)
        self.pairs: list[Pair] = []

    def take(self, found: list[Pair]) -> None:
        for was, now in found:
            if was in self.old and now in self.new:
                del self.old[was], self.new[now]
                self.pairs.append((was, now))

    def take_equal(self, *keys: Callable[[Part], Hashable]) -> None:
        for key in keys:
            self.take(list(_with_equal(key, list(self.old), list(self.new))))


def match_parts(before: Sequence[Part], after: Sequence[Part], layout: Layout) -> list[Pair]:
    """Pairs each old method, class and file with its new version, if it has one."""
    methods, classes, files = (
        _Matcher(*([part for part in side if part.entity.level == level] for side in (before, after)))
        for level in ("method", "class", "file")
    )
    _match_methods(methods, layout)
    classes.take_equal(lambda part: part.entity.key, lambda part: part.entity.name)
    classes.take(_with_most_in_common(classes, methods.pairs, layout))
    classes.take_equal(lambda part: (basename(part.entity.file), simple_name(part.entity.name)))
    files.take_equal(lambda part: part.entity.file)
    files.take(_with_most_in_common(files, methods.pairs + classes.pairs, layout))
    return methods.pairs + classes.pairs + files.pairs


def _match_methods(methods: _Matcher, layout: Layout) -> None:
    """Tries the most reliable criteria first."""

    def place(part: Part) -> Hashable:
        return part.entity.file, _class_name(part), part.entity.name, layout.contexts.get(part)

    methods.take_equal(
        lambda part: (place(part), part.text),
        lambda part: _signature(part) and (part.entity.file, _class_name(part), part.entity.name, part.text),
        lambda part: (place(part), part.parameter_types),
        *_WEAKER_CRITERIA,
    )
    methods.take(_most_similar(list(methods.old), list(methods.new)))
    methods.take_equal(_name_in_class)
    methods.take(_similar_namesakes(list(methods.old), list(methods.new)))


def _class_name(part: Part) -> str:
    """Returns the full name of a method's class. An anonymous class takes that of the code around it."""
    assert part.method and part.entity.parent and part.holder
    return (part.holder.entity if part.method.in_anonymous_class else part.entity.parent).name


def _owner(part: Part) -> str:
    return simple_name(part.entity.parent.name) if part.entity.parent else ""


def _signature(part: Part) -> Hashable:
    """Returns the class and signature, or None in an anonymous class, whose number changes when another is added."""
    assert part.method and part.entity.parent
    return None if part.method.in_anonymous_class else (part.entity.parent.name, part.method.member)


def _name_in_class(part: Part) -> Hashable:
    return part.entity.file, _owner(part), part.entity.name


_WEAKER_CRITERIA: list[Callable[[Part], Hashable]] = [
    lambda part: _signature(part) and (part.entity.file, _class_name(part), part.entity.name, part.parameter_types),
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


def _similar_namesakes(old: list[Part], new: list[Part]) -> list[Pair]:
    """Pairs the methods that kept their name and most of their words in another class or file. Best pairs first.

    Renaming a field or a parameter can change every statement of a short method.
    """
    namesakes = defaultdict(list)
    for part in old:
        if _signature(part):
            namesakes[simple_name(part.entity.name)].append(part)
    found = [
        (share_of_common_words(was.tokens, now.tokens), was, now)
        for now in new
        if _signature(now) and len(candidates := namesakes[simple_name(now.entity.name)]) <= _MAX_HOLDERS
        for was in candidates
    ]
    return [(was, now) for share, was, now in sorted(found, key=lambda each: -each[0]) if share >= _MIN_COMMON_WORDS]


def _with_most_in_common(left: _Matcher, inner: list[Pair], layout: Layout) -> list[Pair]:
    """Pairs the classes or files that share most of their declarations and of the `inner` parts. Best pairs first."""
    numbers = {part: number for number, pair in enumerate(inner) for part in pair}

    def contents(part: Part) -> Iterator[Hashable]:
        for item in layout.items[part]:
            if not isinstance(item, Declaration):
                yield numbers.get(item, item)
                yield from contents(item)
            elif item.kind != "import" and not part.method:
                yield item.text

    old, new = ({part: set(contents(part)) for part in side} for side in (left.old, left.new))
    holders = defaultdict(list)
    for part, own in old.items():
        for each in own:
            holders[each].append(part)
    found = []
    for now, own in new.items():
        shared = Counter(was for each in own if len(holders[each]) <= _MAX_HOLDERS for was in holders[each])
        found += [(2 * count / (len(own) + len(old[was])), was, now) for was, count in shared.items()]
    found.sort(key=lambda each: (-each[0], each[1].entity.key, each[2].entity.key))
    return [(was, now) for similarity, was, now in found if similarity > _MIN_SIMILARITY]
