"""How well the page model agrees with Chromium's styles, and how many gold headings are lines.

python -m tests.benchmarks.styles corpora [--npm FOLDER] [--cache FOLDER]
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from playwright.sync_api import sync_playwright

from midashi.page import read_page
from tests.benchmarks import frameworks
from tests.chromium import find_chromium
from tests.page.oracle import PROPERTIES, ask_chromium, compare, offline_tab

STYLED_CORPORA = ("today", "segments", "headings-2018")
HEADING_CORPORA = ("headings-2018", "headings-2007", "hierarchy")
TARGET = 0.99


def fill_cache(answers):
    missing = {path: answer for path, answer in answers.items() if not answer.exists()}
    if not missing:
        return
    with sync_playwright() as playwright:
        # Blocking requests does not stop `preconnect`, but this does.
        no_hosts = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=no_hosts)
        with offline_tab(browser) as tab:
            tab.set_default_timeout(120_000)
            for path, answer in missing.items():
                answer.write_text(json.dumps(ask_chromium(tab, path)))


def agreement(corpus, cache):
    pages = sorted(corpus.glob("*/page.html"))
    answers = {path: cache / f"{corpus.name}-{path.parent.name}.json" for path in pages}
    fill_cache(answers)
    nodes, wrong = 0, Counter()
    for path, answer in answers.items():
        for _, differences in compare(read_page(path), json.loads(answer.read_text())):
            nodes += 1
            wrong.update(differences.keys())
    return nodes, {name: 1 - wrong[name] / nodes for name in PROPERTIES}


def is_a_line(page, span):
    """Whether one line matches the span at an intersection over union of 0.5."""
    for index in page.lines_in(span):
        starts, ends = zip(page.lines[index].span, span, strict=True)
        if 2 * (min(ends) - max(starts)) >= max(ends) - min(starts):
            return True
    return False


def headings_that_are_lines(corpus):
    found = []
    for path in sorted(corpus.glob("*/page.html")):
        page, gold = read_page(path), json.loads(path.with_name("gold.json").read_bytes())
        found += [is_a_line(page, heading["span"]) for heading in gold["headings"]]
    return sum(found), len(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--cache", type=Path, help="keep Chromium's answers here for the next run")
    parser.add_argument("--npm", type=Path, help="where npm installed what frameworks.py names")
    arguments = parser.parse_args()
    worst = 1.0
    with tempfile.TemporaryDirectory() as scratch:
        cache = arguments.cache or Path(scratch)
        cache.mkdir(parents=True, exist_ok=True)
        built = frameworks.build(arguments.npm.resolve()) if arguments.npm else []
        for corpus in [*built, *(arguments.corpora / name for name in STYLED_CORPORA)]:
            nodes, shares = agreement(corpus, cache)
            figures = ", ".join(f"{what} {share:.2%}" for what, share in shares.items())
            print(f"{corpus.name}: {nodes:,} text nodes; {figures}")
            worst = min(worst, *shares.values())
    for name in HEADING_CORPORA:
        found, total = headings_that_are_lines(arguments.corpora / name)
        print(f"{name}: {found / total:.1%} of {total:,} gold headings match a line")
    if worst < TARGET:
        sys.exit(f"Agreement is below {TARGET:.0%}.")


if __name__ == "__main__":
    main()
