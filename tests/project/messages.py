"""Bring the catalogues up to date with the messages in the source: `make messages`."""

from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

import midashi_workbench
from midashi_workbench.translation import LANGUAGES

SOURCE = Path(midashi_workbench.__file__).parent
CATALOGUES = [SOURCE / "translation" / f"{code}.po" for code in LANGUAGES if code != "en"]


def source_messages():
    methods = [("**.py", "python"), ("**.js", "javascript")]
    options = {"**.js": {"parse_template_string": True, "jsx": False}}
    found = extract_from_dir(SOURCE, methods, options, {"t": None, "tn": (1, 2), "N_": None})
    template = Catalog()
    for file, _, message, _, _ in found:
        template.add(message, locations=[(file, None)])
    return template


def read_catalogue(path):
    with path.open("rb") as file:
        return read_po(file)


if __name__ == "__main__":
    for path in CATALOGUES:
        catalogue = read_catalogue(path)
        catalogue.update(source_messages(), no_fuzzy_matching=True, update_creation_date=False)
        with path.open("wb") as file:
            write_po(file, catalogue, width=0, no_location=True, ignore_obsolete=True)
