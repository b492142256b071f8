"""Places text on a page: a converter's Markdown, a model's headings, or gold given as text.

Only letters and digits are compared, so escapes, width, case and spacing don't matter. Every place
where a piece of the text occurs is a candidate, and the heaviest chain of candidates that keeps the
text's order wins. That is what tells a heading from its copy in a table of contents.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby, pairwise, product, takewhile
from operator import attrgetter, eq
from string import digits
from typing import NamedTuple

from midashi.page import IMAGE, Page
from midashi.structure import Content, Span

PIECE = 16
"""Blocks are sought in pieces of this many letters, so that a small difference costs little."""
MOST_CANDIDATES = 64
"""For one piece. A page that says the same thing very often must not take quadratic time."""
_NO_LETTER = re.compile(r"[\W_]+")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]{2}")

_Position = tuple[int, int]
"""A run's index, and a count of its letters."""


class TextBlock(NamedTuple):
    text: str
    is_heading: bool = False


class Alignment(NamedTuple):
    headings: list[Span | None]
    """For each block that is a heading, its place if it has one."""
    content: tuple[Content, ...]
    """The lines of which the blocks hold at least half."""


class _Candidate(NamedTuple):
    start: _Position
    end: _Position
    weight: float
    heading: Span | None = None


def align(page: Page, blocks: Sequence[TextBlock]) -> Alignment:
    aligner = _Aligner(page)
    pieces = [piece for block in blocks for piece in _pieces(block)]
    candidates = aligner.candidates(pieces)
    chosen = _heaviest_chain(_thinned(pieces, candidates))
    aligner.place_out_of_order(pieces, candidates, chosen)
    places = [chosen.get(index) for index, piece in enumerate(pieces) if piece.is_heading]
    return Alignment([p and p.heading for p in places], aligner.content(pieces, chosen))


def place_content(page: Page, text: str) -> tuple[Content, ...]:
    """The stretches of the page that a plain text was taken from."""
    return align(page, [TextBlock(line) for line in text.splitlines()]).content


def _letters(text: str) -> str:
    return _NO_LETTER.sub("", unicodedata.normalize("NFKC", text).casefold())


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _pieces(block: TextBlock) -> list[TextBlock]:
    if block.is_heading:
        return [block]
    letters = _letters(block.text)
    starts = range(0, max(len(letters) - PIECE, 0) + 1, PIECE)
    ends = [*starts[1:], len(letters)]
    return [TextBlock(letters[a:b]) for a, b in zip(starts, ends, strict=True) if letters]


class _Letters:
    """The letters of a page as one string, given those of each run."""

    def __init__(self, by_run: Sequence[str]) -> None:
        self.text = "".join(by_run)
        self.offsets = [0, *accumulate(map(len, by_run))]
        self.run_starts = sorted(set(self.offsets))

    def find(self, keys: Iterable[str], starts: Iterable[int]) -> Iterator[tuple[str, int]]:
        """Each key at each of those offsets where it occurs, in one pass."""
        keys = set(keys) - {""}
        lengths: dict[str, set[int]] = defaultdict(set)
        for key in keys:
            lengths[key[:PIECE]].add(len(key))
        widths, text = {len(opening) for opening in lengths}, self.text
        for start, width in product(starts, widths):
            if (opening := text[start : start + width]) in lengths and len(opening) == width:
                for length in lengths[opening]:
                    if len(key := text[start : start + length]) == length and key in keys:
                        yield key, start

    def positions(self, start: int, length: int) -> tuple[_Position, _Position]:
        first = bisect_right(self.offsets, start) - 1
        last = bisect_left(self.offsets, start + length) - 1
        return (first, start - self.offsets[first]), (last, start + length - self.offsets[last])


class _Aligner:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.is_hidden = [page.boxes[run.box].style.hidden for run in page.runs]
        self.by_run = [_letters(run.text) for run in page.runs]
        self.letters = _Letters(self.by_run)
        self.shown = _Letters(self._visible(self.by_run)).offsets
        """For each run, how many visible letters stand before it."""

    def candidates(self, pieces: Iterable[TextBlock]) -> dict[TextBlock, list[_Candidate]]:
        """In page order."""
        distinct = set(pieces)
        found: dict[TextBlock, set[_Candidate]] = {piece: set() for piece in distinct}
        for piece, candidate in (
            *self._of_text({piece.text for piece in distinct if not piece.is_heading}),
            *self._of_headings({piece.text for piece in distinct if piece.is_heading}),
        ):
            found[piece].add(candidate)
        return {piece: sorted(candidates) for piece, candidates in found.items()}

    def _of_text(self, keys: set[str]) -> Iterator[tuple[TextBlock, _Candidate]]:
        """A short piece could be anywhere by chance, so it must start a run."""
        letters, long = self.letters, {key for key in keys if len(key) >= PIECE}
        for key, offset in (
            *letters.find(long, range(len(letters.text) if long else 0)),
            *letters.find(keys - long, letters.run_starts),
        ):
            start, end = letters.positions(offset, len(key))
            ends_run = end[1] == len(self.by_run[end[0]])
            weight = len(key) + 0.5 * (ends_run and key not in long) - self.is_hidden[start[0]] / 4
            yield TextBlock(key), _Candidate(start, end, weight)

    def _of_headings(self, texts: set[str]) -> Iterator[tuple[TextBlock, _Candidate]]:
        """The page or the answer may have a leading number that the other lacks."""
        whole, unnumbered = defaultdict(list), defaultdict(list)
        for text in texts:
            whole[key := _letters(text)].append(text)
            unnumbered[key.lstrip(digits) if key[:1] in digits else ""].append(text)
        for letters in self._readings() if texts else ():
            after_numbers = [match.end() for match in re.finditer(r"\d+", letters.text)]
            for keys, starts, worth in (
                (whole, letters.run_starts, 1.0),
                (whole, after_numbers, 0.5),
                (unnumbered, letters.run_starts, 0.5),
            ):
                for key, offset in letters.find(keys, starts):
                    start, end = letters.positions(offset, len(key))
                    if span := self._heading_span(start, end, len(key)):
                        for text in keys[key]:
                            weight = worth * self._heading_weight(span, text)
                            yield TextBlock(text, True), _Candidate(start, end, weight, span)
        symbols = {_unspaced(text): text for text in whole[""]}
        for line in self.page.lines if symbols else ():
            if text := symbols.get(_unspaced(line.text), ""):
                start, end = (line.first_run, 0), (line.last_run, 1)
                yield TextBlock(text, True), _Candidate(start, end, PIECE, line.span)

    def _readings(self) -> Iterable[_Letters]:
        """Tools differ in whether they give hidden text, and images' alternative text."""
        page = self.page
        with_alt = [
            _letters(page.boxes[run.box].alt) if run.text == IMAGE else letters
            for run, letters in zip(page.runs, self.by_run, strict=True)
        ]
        readings = {tuple(self.by_run), tuple(with_alt)}
        return map(_Letters, readings | set(map(self._visible, readings)))

    def _visible(self, by_run: Sequence[str]) -> tuple[str, ...]:
        return tuple("" if hidden else t for t, hidden in zip(by_run, self.is_hidden, strict=True))

    def _heading_span(self, start: _Position, end: _Position, length: int) -> Span | None:
        """Whole lines, if it holds half of their letters. None if it is a scrap of a sentence."""
        page, last = self.page, self.page.runs[end[0]]
        span = page.runs[start[0]].start, last.end
        if start[1] and not self.by_run[start[0]][: start[1]].isdigit():
            return None
        if end[1] < len(self.by_run[end[0]]):
            cut = bisect_left(range(len(last.text)), end[1], key=lambda n: self._count(end[0], n))
            if _ASCII_WORD.fullmatch(last.text[cut - 1 : cut + 1]):
                return None
            span = span[0], last.start + len(_unspaced(last.text[:cut]))
        if lines := page.lines_in(span):
            first, final = page.lines[lines[0]], page.lines[lines[-1]]
            if 2 * length >= self.shown[final.last_run + 1] - self.shown[first.first_run]:
                return first.start, final.end
        return span

    def _count(self, run: int, characters: int) -> int:
        return len(_letters(self.page.runs[run].text[:characters]))

    def _heading_weight(self, span: Span, text: str) -> float:
        """Where order leaves a choice, the place that looks most like a heading."""
        lines = self.page.lines_in(span)
        if not lines:
            return 1.5 * PIECE
        line = self.page.lines[lines[0]]
        is_whole = span == (line.start, self.page.lines[lines[-1]].end)
        is_exact = _unspaced(self.page.quote(span)) == _unspaced(text)
        look = 2 * bool(line.heading_tag) + (not line.link) + line.emphasis / 2 + line.size / 100
        return PIECE * (1 + is_whole) + is_exact + min(look, PIECE / 4)

    def place_out_of_order(
        self,
        pieces: Sequence[TextBlock],
        candidates: dict[TextBlock, list[_Candidate]],
        chosen: dict[int, _Candidate],
    ) -> None:
        """Tools move a title or a table. What is left goes to its best place that is still free."""
        taken = {place.heading[0] if place.heading else place.start for place in chosen.values()}
        left = {
            piece: sorted(candidates[piece], key=lambda place: (place.weight, -place.start[0]))
            for piece in {piece for index, piece in enumerate(pieces) if index not in chosen}
            if piece.is_heading or len(piece.text) >= PIECE
        }
        for index, piece in enumerate(pieces):
            while index not in chosen and left.get(piece):
                place = left[piece].pop()
                if (where := place.heading[0] if place.heading else place.start) not in taken:
                    chosen[index] = place
                    taken.add(where)

    def content(
        self, pieces: Sequence[TextBlock], chosen: dict[int, _Candidate]
    ) -> tuple[Content, ...]:
        """A line without letters, such as an image, is content if both its neighbours are."""
        page, offsets = self.page, self.letters.offsets
        held = bytearray(offsets[-1])
        for start, end in self._held(pieces, chosen):
            held[start:end] = b"\1" * (end - start)
        spans = [place.heading for place in chosen.values() if place.heading]
        headings = {index for span in spans for index in page.lines_in(span)}
        verdicts = []
        for index, line in enumerate(page.lines):
            runs = [r for r in range(line.first_run, line.last_run + 1) if not self.is_hidden[r]]
            letters = self.shown[line.last_run + 1] - self.shown[line.first_run]
            count = sum(held.count(1, offsets[run], offsets[run + 1]) for run in runs)
            if letters or index in headings:
                verdicts.append((2 * count >= letters, line))
        stretches = [list(group) for kept, group in groupby(verdicts, lambda v: v[0]) if kept]
        return tuple(Content((group[0][1].start, group[-1][1].end)) for group in stretches)

    def _held(
        self, pieces: Sequence[TextBlock], chosen: dict[int, _Candidate]
    ) -> Iterator[tuple[int, int]]:
        """Ranges of the page's letters, each extended as far as the unplaced text agrees."""
        text, offsets = self.letters.text, self.letters.offsets
        unplaced = [
            "".join(_letters(piece.text) for piece in pieces[before + 1 : after])
            for before, after in pairwise([-1, *sorted(chosen), len(pieces)])
        ]
        for index, (before, after) in zip(sorted(chosen), pairwise(unplaced), strict=True):
            (first, skipped), (last, taken) = chosen[index][:2]
            start = min(offsets[first] + skipped, offsets[first + 1])
            end = min(offsets[last] + taken, offsets[last + 1])
            start -= _agreeing(before[::-1], text[max(start - len(before), 0) : start][::-1])
            yield start, end + _agreeing(after, text[end : end + len(after)])


def _agreeing(a: str, b: str) -> int:
    """The length of their common opening."""
    return sum(takewhile(bool, map(eq, a, b)))


def _thinned(
    pieces: Sequence[TextBlock], candidates: dict[TextBlock, list[_Candidate]]
) -> Iterator[list[_Candidate]]:
    """For the nth of very many equal pieces, only the candidates near the nth."""
    totals, seen = Counter(pieces), Counter[TextBlock]()
    for piece in pieces:
        found = candidates[piece]
        if totals[piece] > MOST_CANDIDATES < len(found):
            middle, reach = seen[piece] * len(found) // totals[piece], MOST_CANDIDATES // 2
            found = found[max(middle - reach, 0) : middle + reach]
        seen[piece] += 1
        yield found


class _Chain(NamedTuple):
    weight: float
    piece: int
    last: _Candidate
    before: "_Chain | None"


def _heaviest_chain(candidates: Iterable[list[_Candidate]]) -> dict[int, _Candidate]:
    """At most one candidate a piece, each after the one before, by the piece's index."""
    ends: list[_Position] = []
    chains: list[_Chain] = []  # The later that one of these ends, the heavier it is.
    for index, places in enumerate(candidates):
        grown = []
        for place in places:
            count = bisect_right(ends, place.start)
            before = chains[count - 1] if count else None
            grown.append(
                _Chain(place.weight + (before.weight if before else 0), index, place, before)
            )
        for chain in grown:
            count = bisect_right(ends, chain.last.end)
            if not count or chains[count - 1].weight < chain.weight:
                beaten = bisect_right(chains, chain.weight, key=attrgetter("weight"))
                ends[count:beaten], chains[count:beaten] = [chain.last.end], [chain]
    chosen, link = {}, chains[-1] if chains else None
    while link:
        chosen[link.piece], link = link.last, link.before
    return chosen
