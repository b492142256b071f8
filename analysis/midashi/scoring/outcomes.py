"""What became of each mark: the story behind the counts, for diffs and error lists."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from midashi.scoring.spans import overlaps, size
from midashi.structure import AnyMark, Span, outer_first, spans_in

Side = Literal["answer", "reference"]
Verdict = Literal["Perfect", "Hit", "Fa", "Miss", "not scored"]
ErrorKind = Literal[
    "missed", "spurious", "wrong boundary", "wrong parent", "split", "merged", "not on the page"
]
ERROR_KINDS: tuple[ErrorKind, ...] = get_args(ErrorKind)
Link = tuple[int, int, bool]
"""An answer's and a reference's mark that share text, and whether it is most of the smaller."""


class Outcome(Struct, frozen=True):
    side: Side
    mark: AnyMark
    verdict: Verdict
    error: ErrorKind | None = None
    """Set for every Fa and Miss, and for a Hit under the wrong parent."""
    partner: int | None = None
    """The index, among the page's outcomes, of the other side's matching or nearest mark."""
    wrong_blocks: tuple[Span, ...] = ()
    """The blocks of a repeat that the other side lacks."""
    parent: Span | None = None
    """For a wrong parent: the nearest heading above this one that both sides have, if any."""

    @property
    def spans(self) -> tuple[Span, ...]:
        return spans_in(self.mark)

    @property
    def reason(self) -> str:
        """Why the system made this mark."""
        return self.mark.reason or ""


def distinct_errors(outcomes: Sequence[Outcome]) -> Iterator[tuple[int, ErrorKind]]:
    """The index and kind of each error. Two marks that are each other's partner are one."""
    for index, outcome in enumerate(outcomes):
        if outcome.error and not (has_mutual_partner(outcomes, index) and outcome.side != "answer"):
            yield index, outcome.error


def has_mutual_partner(outcomes: Sequence[Outcome], index: int) -> bool:
    partner = outcomes[index].partner
    return partner is not None and outcomes[partner].partner == index


def links_by_overlap(ours: Sequence[Span], theirs: Sequence[Span]) -> list[Link]:
    return [
        (i, j, 2 * shared > min(size(ours[i]), size(theirs[j])))
        for i, j, shared in overlaps(ours, theirs)
    ]


def judge(
    ours: Sequence[AnyMark],
    theirs: Sequence[AnyMark],
    matches: Mapping[int, int],
    links: Iterable[Link],
    success: Verdict,
) -> list[Outcome]:
    """The outcomes of `ours`, then of `theirs`. Links between unmatched marks name the errors."""
    offset = len(ours)
    partners = {i: offset + j for i, j in matches.items()}
    partners |= {j: i for i, j in partners.items()}
    nearest: dict[int, tuple[int, bool]] = {}
    close_links: Counter[int] = Counter()
    for i, j, close in links:
        if i not in partners and offset + j not in partners:
            for one, other in ((i, offset + j), (offset + j, i)):
                close_links[one] += close
                if one not in nearest or close > nearest[one][1]:
                    nearest[one] = other, close

    def error(index: int) -> ErrorKind:
        if index not in nearest:
            return "spurious" if index < offset else "missed"
        other, close = nearest[index]
        for whole in (index, other) if close else ():
            if close_links[whole] > 1:
                return "merged" if whole < offset else "split"
        return "wrong boundary"

    outcomes = []
    for index, mark in enumerate((*ours, *theirs)):
        side: Side = "answer" if index < offset else "reference"
        if index in partners:
            outcomes.append(Outcome(side, mark, success, partner=partners[index]))
        else:
            partner = nearest[index][0] if index in nearest else None
            verdict: Verdict = "Fa" if side == "answer" else "Miss"
            outcomes.append(Outcome(side, mark, verdict, error(index), partner))
    return outcomes


def in_page_order(
    judged: Sequence[Outcome], answer: Iterable[AnyMark], reference: Iterable[AnyMark]
) -> list[Outcome]:
    """The judged marks and, as not scored, the other marks of both sides."""
    outcomes = list(judged)
    seen = {(outcome.side, id(outcome.mark)) for outcome in judged}
    sides: dict[Side, Iterable[AnyMark]] = {"answer": answer, "reference": reference}
    for side, marks in sides.items():
        outcomes += [Outcome(side, m, "not scored") for m in marks if (side, id(m)) not in seen]
    order = sorted(
        range(len(outcomes)),
        key=lambda index: (outer_first(outcomes[index].mark.span), outcomes[index].side),
    )
    moved: dict[int | None, int] = {old: new for new, old in enumerate(order)}
    return [replace(outcomes[old], partner=moved.get(outcomes[old].partner)) for old in order]
