"""Scopes from headings in page order: each governs what follows, up to one that is not its child.

Spans may be counted in characters or in lines. The scopes nest and never cross.
"""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from midashi.structure import Heading, Span


def nested_scopes(
    spans: Sequence[Span], end: int, is_parent: Callable[[int, int], bool]
) -> list[Span]:
    """`is_parent(earlier, later)` takes indexes, and is asked of the innermost open scope first."""
    ends = [end] * len(spans)
    governing: list[int] = []
    for index, span in enumerate(spans):
        while governing and not is_parent(governing[-1], index):
            ends[governing.pop()] = span[0]
        governing.append(index)
    return [(span[0], scope_end) for span, scope_end in zip(spans, ends, strict=True)]


def ranked_scopes(spans: Sequence[Span], end: int, ranks: Sequence[Any]) -> list[Span]:
    """A smaller rank governs a larger one, as `h1` does `h2`."""
    return nested_scopes(spans, end, lambda earlier, later: ranks[earlier] < ranks[later])


def with_scopes(ranked: Sequence[tuple[Heading | None, float]], end: int) -> tuple[Heading, ...]:
    """From headings with their levels: in page order, and each that has no scope given one.

    None stands for a heading that is not on the page. It still ends the scopes before it, so
    that its children are not taken for theirs.
    """
    headings, levels = [heading for heading, _ in ranked], [level for _, level in ranked]
    starts, start = [], end
    for heading in reversed(headings):
        starts.append(start := heading.span[0] if heading else start)
    starts.reverse()
    order = sorted(range(len(headings)), key=starts.__getitem__)
    scopes = ranked_scopes([(starts[i], starts[i]) for i in order], end, [levels[i] for i in order])
    return tuple(
        replace(heading, scope=heading.scope or (scope[0], max(scope[1], heading.span[1])))
        for index, scope in zip(order, scopes, strict=True)
        if (heading := headings[index])
    )
