"""An annotator that reproduces a page's gold through the real edits, and counts its gestures.

It knows the gold, as a person who reads the page would, and picks among what the screen offers.
"""

from collections import Counter
from contextlib import suppress
from itertools import groupby

from midashi.scoring.spans import Coverage
from midashi.structure import Structure, heading_levels, overlap
from midashi_workbench.editing import edits
from midashi_workbench.editing.context import EditContext
from midashi_workbench.editing.proposals import proposals
from midashi_workbench.editing.rules import RefusedError, spans_of


class Annotator:
    """With `quick`, a click or drag marks the first proposal at once; without, a key follows."""

    layer = ""

    def __init__(self, page, gold, quick):
        self.page, self.gold, self.quick = page, gold, quick
        self.context = EditContext(page)
        self.marks = Structure()
        self.actions = Counter()
        # Hidden text cannot be pointed at.
        self.wanted = [*filter(None, map(self.context.index.visible_part, self.gold_spans()))]

    @property
    def marked(self):
        return spans_of(self.marks, self.layer)

    def do(self, purpose, gestures, edit):
        self.marks = edit.apply(self.context, self.marks)
        self.actions[purpose] += gestures

    def offered(self, example):
        """Each way to mark an example: the gestures it takes, the edit, and what it marks."""
        for choice, proposal in enumerate(proposals(self.page, self.marks, self.layer, example)):
            # Select; then a key or a proposal's button, unless quick marking has taken the first.
            gestures = 1 if self.quick and choice == 0 else 2
            yield gestures, edits.Add(self.layer, example, proposed=proposal.spans), proposal.spans
        yield 2, edits.Add(self.layer, example), (example,)

    def remove(self, is_wrong):
        """A right click each, or a drag over several in a row and the Delete key."""
        for wrong, run in groupby(self.marked, is_wrong):
            if wrong:
                spans = tuple(run)
                self.do("remove", min(2, len(spans)), edits.Remove(self.layer, spans))

    def removal_cost(self, spans, is_wrong):
        return sum(min(2, len([*run])) for wrong, run in groupby(spans, is_wrong) if wrong)


class HeadingAnnotator(Annotator):
    layer = "headings"

    def gold_spans(self):
        return [heading.span for heading in self.gold.headings]

    def run(self):
        wanted = set(self.wanted)

        def is_wrong(span):
            return span not in wanted

        def cost(way):
            gestures, _, spans = way
            removals = self.removal_cost(sorted([*self.marked, *spans]), is_wrong)
            return gestures + removals - len(wanted.intersection(spans))

        for example in self.wanted:
            if example not in self.marked:
                gestures, edit, _ = min(self.offered(example), key=cost)
                with suppress(RefusedError):
                    self.do("mark", gestures, edit)
                self.remove(is_wrong)
        visible = self.context.index.visible_part
        self.target = [heading for heading in self.gold.headings if visible(heading.span)]
        if self.marked != self.wanted:
            return False
        self.fix_levels()
        self.fix_scopes()
        return not self.wrong_scopes() and not self.wrong_levels(self.marks)

    def wrong_levels(self, marks):
        levels = zip(heading_levels(marks.headings), heading_levels(self.target), strict=True)
        return [(index, want - have) for index, (have, want) in enumerate(levels) if have != want]

    def fix_levels(self):
        """Click the first heading at a wrong level, then an arrow key a step, with Shift or not."""
        selected = None
        for _ in range(10 * len(self.wanted)):
            if not (wrong := self.wrong_levels(self.marks)):
                return
            index, by = wrong[0]
            span, step = self.wanted[index], 1 if by > 0 else -1
            ways = [edits.ShiftLevel(spans=(span,), by=step, alike=a) for a in (False, True)]

            def left(edit, index=index):
                wrong = self.wrong_levels(edit.apply(self.context, self.marks))
                return any(other < index for other, _ in wrong), sum(abs(by) for _, by in wrong)

            self.do("level", 1 + (selected != span), min(ways, key=left))
            selected = span

    def wrong_scopes(self):
        """Scopes are compared on the visible text that the gold has labelled."""
        scored = self.gold.scored or [(0, len(self.page.text))]
        ruler = Coverage(
            (max(line.start, part[0]), min(line.end, part[1]))
            for part in scored
            for line in map(self.page.lines.__getitem__, self.page.lines_in(part))
        )
        return [
            (ours.span, theirs.scope[1])
            for ours, theirs in zip(self.marks.headings, self.target, strict=True)
            if ruler.at(ours.scope[1]) != ruler.at(theirs.scope[1])
        ]

    def fix_scopes(self):
        """Click the heading, then drag the handle at the end of its scope."""
        for _ in range(2 * len(self.wanted)):
            for span, end in self.wrong_scopes()[:1]:
                end = self.context.index.visible_part((span[0], end))[1]
                self.do("scope", 2, edits.EndScope(span=span, end=end))


class RecordAnnotator(Annotator):
    layer = "repeats"

    def gold_spans(self):
        return self.gold.repeats[0].blocks

    def run(self):
        wanted = set(self.wanted)

        def is_stray(block):
            return not any(overlap(block, record) for record in self.wanted)

        def cost(way):
            gestures, _, blocks = way
            return gestures + self.removal_cost(blocks, is_stray) + 2 * len(wanted - {*blocks})

        gestures, edit, _ = min(self.offered(self.wanted[0]), key=cost)
        self.do("mark", gestures, edit)
        self.remove(is_stray)
        for record in self.wanted:
            if record not in self.marked:
                self.fix(record)
        self.remove(lambda block: block not in wanted)
        return self.marked == self.wanted

    def fix(self, record):
        """Drag over the record, then a key: it joins the repeat, or the block there is refitted."""
        there = [block for block in self.marked if overlap(block, record)]
        if there:
            # A drag selects the block that it roughly traces; any other needs a click first.
            first = there[0]
            around = max(first[1], record[1]) - min(first[0], record[0])
            traced = len(there) == 1 or 2 * overlap(first, record) >= around
            self.do("refit", 2 if traced else 3, edits.Resize("repeats", there[0], record))
        else:
            self.do("add", 2, edits.Add("repeats", record, beside=self.marked[0]))
