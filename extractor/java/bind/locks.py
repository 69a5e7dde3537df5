"""Finds where a method holds an explicit lock. This needs binding, to tell which calls are on a lock."""

from extractor.facts import Api, FunctionFacts

_ACQUIRING_METHODS = ("lock", "tryLock")  # prefixes; a semaphore's permit is no lock


def explicit_lock_regions(function: FunctionFacts) -> list[tuple[int, int]]:
    """Returns the line range from each `lock()` to its `unlock()`. A lock that is never released is held to the end."""
    calls = [
        (line, use.member.startswith("unlock"))
        for use in function.code.uses
        if use.api & Api.LOCK and use.member.startswith((*_ACQUIRING_METHODS, "unlock"))
        for line in use.lines
    ]
    if not calls:
        return []
    locked_regions: list[tuple[int, int]] = []
    held: list[int] = []
    for line, releases in sorted(calls):
        if not releases:
            held.append(line)
        elif held:
            locked_regions.append((held.pop(), line))
        elif locked_regions:  # the previous release was on an early exit
            locked_regions[-1] = (locked_regions[-1][0], line)
    if held:  # `if (!a.tryLock()) a.lock();` takes one lock by two calls, so any later release ends it
        is_released = locked_regions and locked_regions[-1][1] >= held[-1]
        locked_regions.append((held[0], locked_regions[-1][1] if is_released else function.last_line))
    return locked_regions
