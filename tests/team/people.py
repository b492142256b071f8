"""Scripted stand-ins for annotators: the demo's gold, with seeded slips."""

import random
import shutil

from msgspec.structs import replace

from midashi.structure import LAYERS, Segment
from midashi_workbench.store.annotations import GOLD, read_annotation
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.teamwork.assigning import assign
from tests.datasets import mark

PAGES = ("en-shop-listing", "ja-recipe", "en-privacy-policy")
PAGE = PAGES[0]


def unlabelled(workspace, name="trial", pages=PAGES):
    """A dataset of demo pages that has no gold."""
    demo, dataset = Dataset(workspace, "demo"), Dataset(workspace, name)
    for page in pages:
        shutil.copytree(demo.snapshot_path(page).parent, dataset.snapshot_path(page).parent)
    dataset.add_entries([demo.entry(page) for page in pages])
    return dataset


def demo_marks(dataset, page=PAGE):
    return read_annotation(Dataset(dataset.workspace, "demo"), page, GOLD).marks


def set_task(dataset, *people, **settings):
    return assign(dataset, lambda task: replace(task, people=people, **settings))


def store(dataset, name, marks, page=PAGE, state="done", layers=LAYERS, **fields):
    return mark(dataset, page, name, marks, state, layers, **fields)


def with_slips(marks, seed, rate=0.15):
    """Some headings missed or left without their scope, lists cut short and segments joined."""
    chance = random.Random(seed)
    headings = [
        replace(heading, scope=heading.span) if chance.random() < rate else heading
        for heading in marks.headings
        if chance.random() > rate
    ]
    repeats = [
        replace(repeat, blocks=repeat.blocks[:-1], texts=repeat.texts[:-1])
        if len(repeat.blocks) > 2 and chance.random() < 2 * rate
        else repeat
        for repeat in marks.repeats
    ]
    segments = []
    for segment in marks.leaf_segments:
        start = segments.pop().span[0] if segments and chance.random() < rate else segment.span[0]
        segments.append(Segment(span=(start, segment.span[1])))
    return replace(
        marks, headings=tuple(headings), repeats=tuple(repeats), segments=tuple(segments)
    )
