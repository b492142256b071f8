"""Actions per gold mark for a scripted annotator: `python -m tests.benchmarks.actions corpora`.

Proposals were developed on the sites of one half only; the other half is the test.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

import msgspec

from midashi.page import read_page
from midashi.structure import Structure
from midashi_workbench.store.datasets import default_split
from tests.annotate.scripted import HeadingAnnotator, RecordAnnotator

CORPORA = {"hierarchy": (HeadingAnnotator, 0.5), "records": (RecordAnnotator, 0.3)}
HALVES = {"closed": "developed on", "open": "held out"}


def labelled_pages(corpus):
    for path in sorted(corpus.glob("*/gold.json")):
        gold = json.loads(path.read_bytes())
        yield path.parent, default_split(gold["site"]), msgspec.convert(gold, Structure)


def measure(corpus, annotator):
    totals = defaultdict(Counter)
    for folder, half, gold in labelled_pages(corpus):
        page = read_page(folder / "page.html")
        for quick in (True, False):
            script = annotator(page, gold, quick)
            reproduced = script.run()
            totals[half, quick].update(
                pages=1,
                marks=len(script.wanted),
                hidden=len(script.gold_spans()) - len(script.wanted),
                failed=not reproduced,
                actions=script.actions.total(),
            )
    return totals


def main(corpora):
    print(
        "corpus     half          quick  pages  marks  hidden  failed  per mark  with Done  target"
    )
    for name, (annotator, target) in CORPORA.items():
        for (half, quick), total in sorted(measure(corpora / name, annotator).items()):
            # Once a sitting, the layer is chosen and quick marking is switched on.
            actions = total["actions"] + 1 + quick
            print(
                f"{name:<10} {HALVES[half]:<13} {'on' if quick else 'off':<5} {total['pages']:>6} "
                f"{total['marks']:>6} {total['hidden']:>7} {total['failed']:>7} "
                f"{actions / total['marks']:>9.3f} "
                f"{(actions + total['pages']) / total['marks']:>10.3f} {target:>7}"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
