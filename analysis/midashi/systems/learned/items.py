"""Which lines are items: the heads of a repeat's blocks, and entries of lists that form none."""

from collections.abc import Sequence

import numpy as np

from midashi.structure import Structure
from midashi.systems.learned.arrays import groups
from midashi.systems.learned.boosting import Growth, fit_forest
from midashi.systems.learned.line_features import LineFeatures, after
from midashi.systems.learned.model import Forests
from midashi.systems.learned.nest import NONE
from midashi.systems.learned.ranges import next_marked
from midashi.systems.learned.repeat_blocks import SURE_REPEAT, Blocks
from midashi.systems.learned.titles import covered, labelled
from midashi.systems.learned.trees import Array, Table

GROWTH = Growth(trees=80, depth=4, leaves=12, rate=0.1, leaf_rows=15, l2=3.0, feature_share=0.3)
OF_LINES = (
    "width", "link", "numbered", "symbol", "kin counts on", "image", "list depth",
    "opens list item", "in label", "in menu", "in data table", "continues", "next continues",
    "beside separator", "before: link", "after: link", "next alike", "previous alike",
    "family size", "opens block", "lines to next of family", "text from last of family",
    "ends with stop", "leads lines", "in form", "in quote", "run-in", "menu class", "links soon",
    "links earlier",
)  # fmt: skip


def item_chances(features: LineFeatures, titles: Array, blocks: Blocks, forests: Forests) -> Array:
    rows, table = _candidates(features, titles, blocks)
    chances = np.zeros(len(features.starts), np.float32)
    chances[rows] = forests["items"].probability(table)
    return chances


def item_spans(
    features: LineFeatures, chosen: Array, in_title: Array, blocks: Blocks
) -> tuple[Array, Array, Array, Array]:
    """Each item's chosen line, first line, end line and end of scope.

    An item is one line to a reader: a bullet in a cell of its own, and what flows on, belong to it.
    """
    table, edges, chosen = features.table, blocks.edges, chosen & ~in_title
    is_head, is_text = blocks.headed != NONE, table["image"] == 0
    is_free = ~(edges[:-1] | in_title)
    is_bullet = is_head & is_text & (table["letter share"] == 0) & (table["width"] < 7)
    after_bullet = np.append(False, (chosen & is_bullet)[:-1]) & is_free & ~is_head
    chosen &= ~after_bullet
    flows_on = (table["continues"] > 0) & is_free & ~chosen | after_bullet
    lines = chosen.nonzero()[0]
    ends = next_marked(np.append(~flows_on, True))[lines + 1]
    ends -= (table["separator"][ends - 1] > 0) & (ends > lines + 1)

    is_icon = ~(is_text | in_title | chosen) & (table["link"] == 0) & (table["next in row"] > 0)
    block = blocks.headed[lines]
    firsts = lines - ((np.append(blocks.first, -2)[block] == lines - 1) & is_icon[lines - 1])
    firsts = np.where(edges[lines], lines, firsts)
    return lines, firsts, ends, np.maximum(np.append(blocks.end, 0)[block], ends)


def levelled(chances: Array, features: LineFeatures, blocks: Blocks) -> Array:
    """Heads of one look in one repeat share one chance, so that they are of one kind."""
    sure = blocks.confidence >= SURE_REPEAT
    heads = blocks.head[sure]
    group = groups(blocks.repeat[sure], features.look[heads])
    shared = chances.copy()
    shared[heads] = (np.bincount(group, chances[heads]) / np.bincount(group))[group]
    return shared


def fit_items(
    pages: Sequence[tuple[LineFeatures, Array, Blocks, Structure, float]], base: Forests
) -> Forests:
    """Of the lines that are no title, which open an item."""
    tables, labels, weights = [], [], []
    for features, titles, blocks, gold, weight in pages:
        starts, ends = features.starts, features.ends
        spans = {
            kind: [heading.span for heading in gold.headings or () if heading.kind == kind]
            for kind in ("title", "item")
        }
        opens = np.zeros(len(starts) + 1, bool)
        opens[features.heads(*features.lines_of(spans["item"]))] = True
        known = (covered(starts, ends, spans["title"]) < 0.5) & labelled(features, gold)
        rows, table = _candidates(features, titles, blocks)
        tables.append(table.rows(known[rows]))
        labels.append(opens[rows[known[rows]]])
        weights.append(np.full(len(labels[-1]), weight * min(1, (100 / (len(rows) + 1)) ** 0.5)))
    if not tables:
        return {}
    lessons = Table.stacked(tables), np.concatenate(labels), GROWTH, np.concatenate(weights)
    return {"items": fit_forest(*lessons, base.get("items"))}


def _candidates(features: LineFeatures, titles: Array, blocks: Blocks) -> tuple[Array, Table]:
    table, headed = features.table, blocks.headed
    cued = table.select(("link", "numbered", "symbol", "opens list item", "in label")).max(axis=0)
    rows = (((cued > 0.5) | (headed != NONE)) & (table["separator"] == 0)).nonzero()[0]
    inside = np.bincount(blocks.head + 1, blocks.confidence, len(headed) + 1)
    inside -= np.bincount(blocks.end, blocks.confidence, len(headed) + 1)
    block = headed[rows]
    columns = {
        "repeat confidence": np.append(blocks.confidence, 0)[block],
        "repeat size": np.append(blocks.size, 0)[block],
        "block length": np.append(blocks.end - blocks.first, 0)[block],
        "title follows": after(titles)[rows],
        "within blocks": inside.cumsum()[rows].round(2),
    }
    return rows, Table(OF_LINES, table.select(OF_LINES)[:, rows]) | Table.of(columns)
