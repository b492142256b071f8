"""Is a snapshot the same page as its original? `python -m tests.benchmarks.snapshots corpora`

Imports every corpus, then compares page text (in Chromium too), element trees and each system's
result, imports the snapshots again, and exports the gold. Exits with 1 on any difference.
"""

import argparse
import json
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from playwright.sync_api import sync_playwright

from midashi.page import FolderAssets, parse_page, read_page
from midashi.page.document import read_markup
from midashi.systems import BUILT_IN, load_system
from midashi_workbench.exchange.portable import GOLD_FILE, corpus_files
from midashi_workbench.importing import Options, import_paths
from midashi_workbench.importing.snapshot import freeze
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.workspace import Workspace
from tests.chromium import launch
from tests.importing.pages import text_in_browser, tree_of


def differences(corpus, dataset, systems, tab):
    """The names of the checks that each page fails."""
    exported = corpus_files(dataset, dataset.entries(), pages=True)
    for name, data in exported:
        if (corpus / name).exists():
            if name.endswith(GOLD_FILE):
                same = json.loads(data).items() >= json.loads((corpus / name).read_bytes()).items()
            else:
                same = data == (corpus / name).read_bytes()
            if not same:
                yield "export", name
    for entry in dataset.entries():
        path = corpus.parent / entry.source
        assets = FolderAssets(path, root=corpus)
        original = parse_page(read_markup(path), url=assets.url, assets=assets)
        snapshot = read_page(dataset.snapshot_path(entry.id))
        checks = {
            "text": original.text == snapshot.text,
            "tree": tree_of(original) == tree_of(snapshot),
            "frozen again": freeze(snapshot).data == snapshot.source,
        }
        checks |= {name: s(original) == s(snapshot) for name, s in systems.items()}
        if tab:
            tab.goto(dataset.snapshot_path(entry.id).as_uri())
            checks["text in Chromium"] = text_in_browser(tab) == original.text
        yield from ((check, entry.id) for check, passed in checks.items() if not passed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="*", metavar="CORPUS")
    parser.add_argument("--no-browser", action="store_true")
    arguments = parser.parse_args()
    systems = {name: load_system(name) for name in BUILT_IN}
    failed = False
    with tempfile.TemporaryDirectory() as root, sync_playwright() as playwright:
        tab = (
            None if arguments.no_browser else launch(playwright).new_page(java_script_enabled=False)
        )
        for corpus in sorted(arguments.corpora.resolve().iterdir()):
            if not corpus.is_dir() or (arguments.only and corpus.name not in arguments.only):
                continue
            dataset = Dataset(Workspace(root), corpus.name)
            started = time.process_time()
            report = import_paths(dataset, [corpus], Options(jobs=1))
            each = (time.process_time() - started) * 1000 / len(report.outcomes)
            print(f"{corpus.name}: {report.summary}; {each:.0f} ms of CPU a page", flush=True)
            found = defaultdict(list)
            for check, page in differences(corpus, dataset, systems, tab):
                found[check].append(page)
            for check, pages in found.items():
                print(f"  {check} differs on {len(pages)}: {', '.join(pages[:8])}", flush=True)
            failed |= bool(found or report.failed)
    sys.exit(failed)


if __name__ == "__main__":
    main()
