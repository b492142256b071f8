"""Which title governs which: pairs of titles are scored, and a stack of open scopes decides."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from midashi.structure import Structure
from midashi.systems.learned.arrays import PageArrays, running
from midashi.systems.learned.boosting import Growth, fit_forest
from midashi.systems.learned.line_features import LineFeatures
from midashi.systems.learned.model import Forests
from midashi.systems.learned.ranges import RangeTable
from midashi.systems.learned.trees import Array, Table

GROWTH = Growth(trees=120, depth=4, leaves=12, rate=0.08, leaf_rows=20, l2=3.0, feature_share=0.35)
PRIOR = 2.5
"""In log-odds: the paper's order of looks steadies trees that learn from few pages."""
FAMILIES_REMEMBERED = 10
"""A title is compared with the latest of this many families, which keeps long pages linear."""

OF_EACH = (
    "size", "bold", "shouts", "centred", "run-in", "numbered", "symbol", "link", "ends with colon",
    "in window title", "prose share before", "container share", "in menu", "list depth", "width",
)  # fmt: skip
COMPARED = (
    "size", "bold", "rank", "shouts", "centred", "italic", "underline", "other colour",
    "own background", "space above", "rule above", "fills block", "list depth",
    "numbered", "symbol", "run-in", "link", "other family", "bracketed", "image",
    "in menu", "toggle",
)  # fmt: skip
_NUMBER_PART = re.compile(r"[^-.．]+")
_NAMES = (
    *(f"upper: {name}" for name in OF_EACH),
    *(f"lower: {name}" for name in OF_EACH),
    *(f"more: {name}" for name in COMPARED),
)


class Placing(NamedTuple):
    """What the hierarchy needs of each line beside its features."""

    indent: Array
    depth: Array
    gap_depth: Array
    number: Array
    number_parts: Array
    ordinal: Array


def placing(arrays: PageArrays) -> Placing:
    lines = arrays.lines
    parts = lines.mapped("number", lambda number: len(_NUMBER_PART.findall(number)))
    depth = arrays.box_depth[lines.block]
    return Placing(lines.indent, depth, arrays.gap_depth, lines.number, parts, lines.ordinal)


def title_parents(
    features: LineFeatures, place: Placing, titles: Array, forests: Forests
) -> list[int]:
    """For each title, given by its first line, the index of the title that governs it, or -1."""
    pairs = _pairs(features, titles)
    if not pairs:
        return [-1] * len(titles)
    table = _pair_table(features, place, titles, np.array(pairs))
    no_stronger = (table["same look"] > 0) | (table["size ratio"] < 0.95)
    scores = forests["governs"].score(table) + PRIOR * (table["other marker"] - no_stronger)
    governs = dict(zip(pairs, scores.tolist(), strict=True))
    family = features.family[titles].tolist()
    parents: list[int] = []
    stack: list[int] = []
    for lower in range(len(titles)):
        # Keep the outer part of the stack that makes the answers likeliest together.
        kept, best, total = 0, 0.0, 0.0
        for depth, upper in enumerate(stack[: FAMILIES_REMEMBERED + 2], 1):
            if family[upper] == family[lower] and governs.get((upper, lower), 0) < 1:
                break
            total += governs.get((upper, lower), 0.1)
            if total > best:
                kept, best = depth, total
        del stack[kept:]
        parents.append(stack[-1] if stack else -1)
        stack.append(lower)
    return parents


def fit_hierarchy(
    pages: Sequence[tuple[tuple[LineFeatures, Placing], Structure, float]], base: Forests
) -> Forests:
    tables, labels, weights = [], [], []
    for (features, place), gold, weight in pages:
        marks = [mark for mark in gold.headings or () if mark.kind == "title"]
        firsts, _ = features.lines_of([mark.span for mark in marks])
        scope_ends = {
            first: mark.scope[1]
            for first, mark in zip(firsts.tolist(), marks, strict=True)
            if mark.scope and first < len(features.starts)
        }
        if not scope_ends:
            continue
        titles = np.array(sorted(scope_ends), int)
        starts, ends = features.starts[titles], [scope_ends[line] for line in titles.tolist()]
        # Only a scope that held the previous title is still on the stack.
        pairs = [(a, b) for a, b in _pairs(features, titles) if ends[a] > starts[b - 1]]
        if pairs:
            tables.append(_pair_table(features, place, titles, np.array(pairs)))
            labels += [ends[a] > starts[b] for a, b in pairs]
            weights += [weight * min(1, (20 / len(pairs)) ** 0.7)] * len(pairs)
    if not tables:
        return {}
    table = Table.stacked(tables)
    return {
        "governs": fit_forest(
            table, np.array(labels), GROWTH, np.array(weights), base.get("governs")
        )
    }


def _pairs(features: LineFeatures, titles: Array) -> list[tuple[int, int]]:
    pairs: list[tuple[int, int]] = []
    latest: dict[int, int] = {}
    for lower, family in enumerate(features.family[titles].tolist()):
        pairs += [(upper, lower) for upper in latest.values()]
        latest.pop(family, None)
        latest[family] = lower
        if len(latest) > FAMILIES_REMEMBERED:
            del latest[next(iter(latest))]
    return pairs


def _pair_table(features: LineFeatures, place: Placing, titles: Array, pairs: Array) -> Table:
    table, (a, b) = features.table, pairs.T
    upper, lower = titles[a], titles[b]
    of_titles = table.rows(titles)
    each, compared = of_titles.select(OF_EACH), of_titles.select(COMPARED)
    rank = table["rank"]
    text = running(table["width"])
    own_text = text[np.append(titles[1:], len(table))] - text[titles + 1]
    kin = features.kin[titles]
    kin_size = np.bincount(kin)[kin]
    first_of, last_of = np.zeros((2, kin.max() + 1), int)
    first_of[kin[::-1]] = np.arange(len(kin))[::-1]
    last_of[kin] = np.arange(len(kin))
    first, last = first_of[kin], last_of[kin]
    bare = np.bincount(kin, own_text < 20)[kin] / kin_size
    # The depth of the innermost box around both.
    steps = np.minimum.reduceat(place.gap_depth, titles + 1)
    shared = RangeTable(steps, np.minimum).over(a, b)
    led_end = np.minimum(titles + table["leads lines"][titles], len(table))
    same_look = features.look[upper] == features.look[lower]
    # Plain pages tell levels apart by markers alone, and the marker that comes first is the higher.
    marked = (table["numbered"] + table["symbol"] + table["bracketed"] > 0) & (rank == 0)
    other_marker = np.sign(first[b] - first[a]) * (marked[upper] & marked[lower] & same_look)
    size = table["size"][titles]
    columns = {
        "more: tagged rank": np.where(rank[upper] * rank[lower], rank[upper] - rank[lower], 0.5),
        "more: indent": place.indent[upper] - place.indent[lower],
        "more: depth": place.depth[upper] - place.depth[lower],
        "more: number parts": place.number_parts[upper] - place.number_parts[lower],
        "size ratio": size[a] / size[b],
        "same look": same_look & (other_marker == 0),
        "same kin": kin[a] == kin[b],
        "same family": features.family[upper] == features.family[lower],
        "same numbering": np.where(
            place.number[upper], place.number[upper] == place.number[lower], -1
        ),
        "ordinal step": np.minimum(np.maximum(place.ordinal[lower] - place.ordinal[upper], -2), 3),
        "lower ordinal": np.minimum(place.ordinal[lower], 3),
        "titles between": b - a,
        "titles before upper": a,
        "upper own text": own_text[a],
        "lower own text": own_text[b],
        "upper kin bare": bare[a],
        "lower kin bare": bare[b],
        "upper kin size": kin_size[a],
        "lower kin size": kin_size[b],
        "kin size ratio": kin_size[a] / kin_size[b],
        "upper kin came first": np.sign(first[b] - first[a]),
        "other marker": other_marker,
        "lower kin within upper kin": (first[a] < first[b]) * (1 + (last[a] > b)),
        "lower kin is new": np.sign(first[b] - a),
        "lower is first of kin": first[b] == b,
        "upper kin returns": last[a] > b,
        "upper kin outlasts": np.sign(last[a] - last[b]),
        "upper is largest": size[a] / size.max(),
        "left upper container": place.gap_depth[upper + 1] - shared,
        "entered lower container": place.gap_depth[lower + 1] - shared,
        "upper depth below shared": place.depth[upper] - shared,
        "lower depth below shared": place.depth[lower] - shared,
        "in what upper leads": np.where(led_end[a] > upper + 1, lower < led_end[a], -1),
        "upper leads text": table["leads text"][upper],
        "lower leads text": table["leads text"][lower],
        "prose after lower": table["prose before"][-1] - table["prose before"][lower],
        "prose between": table["prose before"][lower] - table["prose before"][upper],
        "links around lower": table["links soon"][lower] + table["links earlier"][lower],
        "lower lines from prose": table["lines from prose"][lower],
        "last gap above shared": steps[b - 1] - shared,
    }
    values = np.concatenate(
        [each.take(a, 1), each.take(b, 1), compared.take(a, 1) - compared.take(b, 1)]
    )
    return Table(_NAMES, values) | Table.of(columns)
