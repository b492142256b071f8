"""A datasheet for a published corpus: what is in it, how it was labelled, and how to read it."""

from collections import Counter
from collections.abc import Sequence

from midashi import __version__
from midashi.reporting.export import export_tables, markdown_text
from midashi.reporting.table import Table
from midashi.structure import LAYERS
from midashi_workbench.exchange.portable import provenance_of
from midashi_workbench.exchange.unlabelled import unlabelled
from midashi_workbench.store.datasets import SPLITS, Dataset, PageEntry
from midashi_workbench.store.gold import read_gold

_FORMAT = """## Format

One folder a page, with its labels in `gold.json`. A position is a half-open span `[start, end]` of
code points in the page text: parse the page by the HTML standard with scripting off, walk `<body>`
less `script style noscript template iframe noembed noframes title select textarea svg`, drop all
white space, and count each `<img>` as one U+FFFC. `text_sha256` is the SHA-256 of that text in
UTF-8. A layer that is absent was not labelled. `scored`, `visible`, `titles_only` and
`main_repeat_only` mark partial labels. The main content is `content`, or plain `content_text`.
"""
_WITH_PAGES = "Each folder holds its page as `page.html`. The pages belong to their authors.\n"
_WITHOUT_PAGES = """The pages are not included, and no label quotes them. Obtain each from
its `url`, import it with `midashi import`, then import this folder: labels find their page by
`text_sha256`.
"""


def datasheet(dataset: Dataset, entries: Sequence[PageEntry], *, pages: bool) -> bytes:
    labelled: Counter[tuple[str, str]] = Counter()
    origins: Counter[str] = Counter()
    for entry in entries:
        gold = read_gold(dataset, entry.id)
        for layer, part in gold.by_layer.items():
            marks = part.marks(layer)
            limited = {"headings": part.titles_only, "repeats": part.main_repeat_only}
            scored = part.visible if layer == "content" else part.scored
            labelled[layer, "pages"] += 1
            labelled[layer, "marks"] += len(marks)
            labelled[layer, "partial"] += scored is not None or limited.get(layer, False)
            labelled[layer, "suggested"] += sum(mark.origin == "suggested" for mark in marks)
        if gold.by_layer:
            origins[provenance_of(dataset, entry.id, gold) or "Edited as gold"] += 1

    by_split = [(split, [e for e in entries if e.split == split]) for split in SPLITS]
    counts = ("pages", "marks", "partial", "suggested")
    categories = Counter(entry.category for entry in entries if entry.category)
    tables = [
        Table(
            "Pages, split by site",
            ["Split", "Pages", "Sites", "With missing assets"],
            [
                (
                    split,
                    len(part),
                    len({e.site for e in part}),
                    sum(e.missing_count > 0 for e in part),
                )
                for split, part in by_split
            ],
        ),
        Table("Categories", ["Category", "Pages"], categories.most_common()),
        Table(
            "Finished labels",
            ["Layer", "Pages", "Marks", "Partly labelled pages", "Marks suggested by a system"],
            [(layer, *(labelled[layer, count] for count in counts)) for layer in LAYERS],
        ),
        Table("Where the labels come from", ["Origin", "Pages"], origins.most_common()),
    ]
    manifest = dataset.manifest
    sections = [
        f"# Datasheet: {markdown_text(dataset.name)}\n",
        f"{markdown_text(manifest.description) or 'The purpose of this dataset is not stated.'}\n",
        f"Credit and licence: {markdown_text(manifest.credit) or 'not stated.'}\n",
        *["The split is locked: the open set is for final results only.\n"] * manifest.split_locked,
        _WITH_PAGES if pages else _WITHOUT_PAGES,
        "## Composition\n",
        export_tables([table for table in tables if table.rows], "md").decode(),
        *(f"{markdown_text(sentence)}\n" for sentence in unlabelled(dataset, entries)),
        _FORMAT,
        f"Exported by Midashi {__version__}.\n",
    ]
    return "\n".join(sections).encode()
