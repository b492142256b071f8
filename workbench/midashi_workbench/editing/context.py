"""What every edit works with, and the steps that edits, suggestions and undo share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from msgspec.structs import replace

from midashi.page import Page
from midashi.structure import AnyMark, Heading, Layer, Repeat, Span, Structure
from midashi_workbench.editing import scopes
from midashi_workbench.editing.page_index import PageIndex, index_of
from midashi_workbench.editing.rules import RefusedError
from midashi_workbench.translation import t

Marked = TypeVar("Marked", bound=AnyMark)

UNCHECKED = "?"
"""The id of a suggestion, which stands among the marks while an edit is applied."""


@dataclass(frozen=True)
class EditContext:
    """The page being marked, and the help that its task allows."""

    page: Page
    proposing: bool = True
    suggest: Callable[[str], Structure] | None = None
    """Gives a system's answer, by its name."""
    fixed_scopes: frozenset[Span] = frozenset()

    @property
    def index(self) -> PageIndex:
        return index_of(self.page)

    def require_proposals(self) -> None:
        if not self.proposing:
            raise RefusedError(t("Proposals are off in this task."))


def accepted(mark: Marked) -> Marked:
    return replace(mark, id="", reason=None) if mark.id == UNCHECKED else mark


def removed(
    context: EditContext, marks: Structure, layer: Layer, gone: set[Span]
) -> Sequence[AnyMark]:
    if layer == "headings":
        return scopes.without(context.index, marks.headings or (), gone, context.fixed_scopes)
    if layer == "repeats":
        left = (with_blocks(r, {*r.blocks} - gone) for r in marks.repeats or ())
        return [repeat for repeat in left if repeat.blocks]
    return [mark for mark in marks.marks(layer) if mark.span not in gone]


def placed(
    context: EditContext,
    old: Sequence[Heading],
    new: Sequence[Heading],
    answer: Sequence[Heading] = (),
) -> list[Heading]:
    """Old and new headings together, the new ones with scopes."""
    if old and all(heading.scope is None for heading in old):
        # Gold without scopes does not gain a few by accident.
        return sorted([*old, *(replace(h, scope=None) for h in new)], key=lambda h: h.span)
    if (context.proposing or answer) and context.page.lines:
        return scopes.with_proposed(context.index, old, new, answer)
    return scopes.with_siblings(context.index, old, new)


def with_blocks(repeat: Repeat, blocks: Iterable[Span]) -> Repeat:
    ordered = tuple(sorted(blocks))
    return repeat if ordered == repeat.blocks else replace(repeat, blocks=ordered, texts=())
