"""One name for each concept: a reader who searches for a type finds one definition."""

import ast
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[2]


def type_names(path):
    for node in ast.parse(path.read_bytes()).body:
        if isinstance(node, ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name):
            name = target.id.lstrip("_")
            if name[:1].isupper() and not name.isupper():
                yield target.id


def test_no_type_name_is_defined_twice():
    modules = [path for root in ("analysis", "workbench") for path in (ROOT / root).rglob("*.py")]
    counts = Counter(name for path in modules for name in type_names(path))
    assert counts["Structure"] == 1
    assert [name for name, count in counts.items() if count > 1] == []
