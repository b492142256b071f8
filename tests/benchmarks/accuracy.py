"""Check that lenient matching gives the figures of the corpora's own scorer.

    python -m tests.benchmarks.accuracy CORPORA SCORE_SCRIPT [--system NAME]... [--workspace DIR]

Each system analyses the original pages, and the script scores those predictions. Midashi then
scores the same predictions, and the system itself on the imported snapshots. All must agree.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from midashi.scoring import Counts, total
from midashi.systems import BUILT_IN, load_system
from midashi_workbench.evaluation.running import score_dataset
from midashi_workbench.importing import import_paths
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.systems import allow_system
from midashi_workbench.store.workspace import Workspace
from tests.serving import midashi

# For each corpus: its layer, and the script's name for each of our tallies.
CORPORA = {
    "headings-2018": ("headings", {"headings": "headings"}),
    "headings-2007": ("headings", {"headings": "headings"}),
    "hierarchy": ("headings", {"pairs": "page_pairs"}),
    "records": ("repeats", {"records": "records", "perfect_lists": "perfect_lists"}),
    "segments": ("segments", {"segments": "segments", "bcubed": "bcubed"}),
}


def as_in_the_script(tally):
    if not isinstance(tally, Counts):
        return {"mean": round(tally.value, 3)}
    shares = {"p": tally.precision, "r": tally.recall, "f": tally.f}
    rounded = {name: value and round(value, 3) for name, value in shares.items()}
    return {"hit": tally.hit, "fa": tally.fa, "miss": tally.miss} | rounded


def agrees(corpus, dataset, system, script, scratch):
    layer, tallies = CORPORA[corpus.name]
    predictions = scratch / f"{corpus.name}-{system}.jsonl"
    pages = sorted(corpus.glob("*/page.html"))
    analysed = midashi("analyze", *pages, "--system", system, "--format", "jsonl")
    predictions.write_text(analysed.stdout, encoding="utf-8")
    expected = json.loads(subprocess.check_output([sys.executable, script, corpus, predictions]))

    allow_system(dataset.workspace, str(predictions))
    evaluation = score_dataset(dataset, [str(predictions), system], matching="lenient")
    differences = []
    for name in evaluation.systems:
        scores = evaluation.scores(name, layer)
        ours = {key: as_in_the_script(getattr(total(scores), our)) for key, our in tallies.items()}
        ours |= {"pages": len(scores), "unusable": 0}
        if ours != expected:
            differences.append(f"  but {Path(name).name} scores {json.dumps(ours)}")
    print(f"{corpus.name} {system}: {json.dumps(expected)}", *differences, sep="\n", flush=True)
    return not differences


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("script", type=Path)
    parser.add_argument("--system", action="append", help="Default: all the built-in ones.")
    parser.add_argument("--workspace", type=Path, help="Keep the imported corpora here.")
    arguments = parser.parse_args()
    results = []
    with TemporaryDirectory() as scratch:
        workspace = Workspace(arguments.workspace or scratch)
        for name, (layer, _) in CORPORA.items():
            corpus, dataset = arguments.corpora / name, Dataset(workspace, name)
            if not dataset.exists:
                import_paths(dataset, [corpus])
            results += [
                agrees(corpus, dataset, system, arguments.script, Path(scratch))
                for system in arguments.system or BUILT_IN
                if layer in load_system(system).layers
            ]
    print(f"{sum(results)} of {len(results)} agree.")
    sys.exit(not results or not all(results))


if __name__ == "__main__":
    main()
