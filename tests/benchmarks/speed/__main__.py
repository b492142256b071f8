"""Time everything, and print the rows of docs/benchmarks.md. Run it on an idle machine."""

import argparse
import os
import tempfile
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from threadpoolctl import threadpool_limits

from midashi_workbench.importing import import_paths
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.workspace import Workspace
from tests.benchmarks.speed import browser, commands, library

PARTS = (
    library.analysis,
    browser.loading,
    library.features,
    library.large_page,
    library.grids,
    commands.start_up,
    commands.batches,
    commands.workbench,
    browser.canvas,
    browser.screens,
)


@dataclass
class Bench:
    corpora: Path
    scratch: Path

    @property
    def workspace(self):
        return Workspace(self.scratch / "workspace")

    def pages(self, corpus):
        return sorted((self.corpora / corpus).glob("*/page.html"))

    def dataset(self, corpus):
        dataset = Dataset(self.workspace, corpus)
        if not dataset.exists:
            import_paths(dataset, [self.corpora / corpus])
        return dataset

    def copies(self, count):
        """A folder of so many pages: those of `headings-2007`, over and over."""
        folder = self.scratch / f"{count}-pages"
        folder.mkdir()
        for number, page in enumerate(islice(cycle(self.pages("headings-2007")), count)):
            (folder / f"{number}.html").symlink_to(page)
        return folder


def main():
    parts = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    print(f"{os.cpu_count()} cores, {os.uname().machine}\n")
    print("| Work | Midashi | Against | Ratio |\n|---|--:|---|--:|")
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        bench = Bench(arguments.corpora.resolve(), Path(scratch))
        bench.workspace.start_with_demo()
        for name in arguments.only:
            for row in parts[name](bench):
                print(row.markdown(), flush=True)


main()
