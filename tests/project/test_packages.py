import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def project(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]


def requirements(project):
    extras = project.get("optional-dependencies", {}).values()
    return {*project["dependencies"], *(requirement for extra in extras for requirement in extra)}


def test_the_library_alone_asks_for_the_same_versions_as_the_whole():
    library, whole = project(ROOT / "analysis"), project(ROOT)
    assert set(library["dependencies"]) <= set(whole["dependencies"])
    assert requirements(library) <= requirements(whole)
