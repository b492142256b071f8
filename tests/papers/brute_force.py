"""§5.4.2 as it is printed, with no memory and no bound, to check the search against."""

from collections import Counter
from itertools import groupby, pairwise, permutations, product

from midashi.systems.repeats.alignment import Aligner


class BruteForce:
    """For `label_strings.lines_of` without separators. A block is a pair of positions."""

    def __init__(self, string, parameters):
        self.string = string
        self.parameters = parameters
        self.heads = [c for c, count in Counter(string).items() if count > 1 and c != "T"]
        looks = {c: (c, 0, c.islower(), 0, 0, 0, 0, 0) for c in string if c != "T"}
        self.aligner = Aligner(looks, parameters)

    def best_of_page_wide_orders(self):
        return max(self.merit(self.cut_in_order(order)) for order in permutations(self.heads))

    def best_of_all_orders(self):
        """Each block may take its labels in an order of its own."""
        return max(map(self.merit, self.all_cuts(0, len(self.string))))

    def cut_in_order(self, order):
        cuts = []
        for label in order:
            limits = {edge for cut in cuts for block in cut for edge in block}
            for start, end in pairwise(sorted({0, len(self.string), *limits})):
                cuts.append(self.candidates(label, start, end))
        return cuts

    def all_cuts(self, start, end):
        cuts = [cut for label in self.heads if (cut := self.candidates(label, start, end))]
        if not cuts:
            yield []
        for cut in cuts:
            stretches = [(start, cut[0][0]), *((a + 1, b) for a, b in cut)]
            for inner in product(*(self.all_cuts(*stretch) for stretch in stretches)):
                yield [cut, *(each for cuts in inner for each in cuts)]

    def candidates(self, label, start, end):
        starts = [place for place in range(start, end) if self.string[place] == label]
        alone = self.parameters.one_line_blocks and label.islower()
        return [(a, b) for a, b in pairwise([*starts, end]) if b - a > 1 or alone]

    def merit(self, cuts):
        """Blocks in repeats, and how many of them have a cue. ⑩: the last cut is judged first."""
        pool = []
        for cut in reversed(cuts):
            forms = {block: self.form(block, pool) for block in cut}
            chains = []
            for block in cut:
                previous = chains and chains[-1][-1]
                if (
                    previous
                    and previous[1] == block[0]
                    and self.alike(forms[previous], forms[block])
                ):
                    chains[-1].append(block)
                else:
                    chains.append([block])
            for chain in chains:
                if len(chain) > 1:
                    unit = Counter(forms[block] for block in chain).most_common(1)[0][0]
                    pool.append((chain, unit))
        starts = [start for chain, _ in pool for start, _ in chain]
        return len(starts), sum(self.string[start].islower() for start in starts)

    def form(self, block, pool):
        place, end = block
        if not self.parameters.collapse:
            return self.string[place:end]
        inner = {chain[0][0]: (chain[-1][1], unit) for chain, unit in pool}
        labels = ""
        while place < end:
            place, piece = inner.get(place, (place + 1, self.string[place]))
            labels += piece
        return "".join(label for label, _ in groupby(labels))

    def alike(self, a, b):
        return self.aligner.score(a, b) >= self.parameters.threshold
