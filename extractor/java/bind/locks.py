"""Finds where a method holds an explicit lock. This needs binding, to tell which calls are on a lock."""

from extractor.facts import Api, FunctionFacts

_TAKING = ("lock", "tryLock")  # prefixes; a semaphore's permit is no lock


def stretches_under_lock(function: FunctionFacts) -> list[tuple[int, int]]:
    """Returns the line range from each `lock()` to its `unlock()`. A lock that is never released is held to the end."""
    calls = [
        (line, use.member.startswith("unlock"))
        for use in function.code.uses
        if use.api & Api.LOCK and use.member.startswith((*_TAKING, "unlock"))
        for line in use.lines
    ]
    if not calls:
        return []
    stretches: list[tuple[int, int]] = []
    held: list[int] = []
    for line, releases in sorted(calls):
        if not releases:
            held.append(line)
        elif held:
            stretches.append((held.pop(), line))
        elif stretches:  # the previous release was on an early exit
            stretches[-1] = (stretches[-1][0], line)
    if held:  # `if (!a.tryLock()) a.lock();` takes one lock by two calls, so any later release ends it
        is_released = stretches and stretches[-1][1] >= held[-1]
        stretches.append((held[0], stretches[-1][1] if is_released else function.last_line))
    return stretches
