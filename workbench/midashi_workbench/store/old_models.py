"""Saved models of format 1. Their features are gone, so they are trained again from their pages."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import NoReturn

from midashi.errors import MidashiError
from midashi.page import read_page
from midashi.systems import Example, System
from midashi.systems.base import page_key
from midashi_workbench.store.datasets import Dataset, PageEntry, dataset_names
from midashi_workbench.store.files import StoreError, read_file, write_atomically
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.workspace import Workspace

OLD_RELEASE = "Midashi 0.1.0 (commit a9b503a)"
OLD_SHIPPED_PAGES = Path(__file__).with_name("old_shipped_pages.txt")
"""A saved system also lists the pages behind that release's own model. They are not the user's."""


class _WithRemovedPages(Dataset):
    """Marks are read only for a page that has an entry, which a removed one otherwise lacks."""

    def entry(self, page_id: str) -> PageEntry:
        removed = [entry for entry in self.manifest.removed if entry.id == page_id]
        return removed[0] if removed else super().entry(page_id)


def with_saved_model(
    workspace: Workspace, name: str, system: System, model: bytes, trained_on: Collection[str]
) -> System:
    """The system with a model that was saved under `name`. The saved file is never changed.

    If an old model's pages are gone, the system still opens, and says so when it is run.
    """
    if system.name != "learned" or not system.fit:
        return system.with_model(model)
    from midashi.systems.learned.model import model_format

    if model_format(model) > 1:
        return system.with_model(model)
    path = workspace.hidden / "retrained" / f"{sha256(model).hexdigest()[:24]}.model"
    if retrained := read_file(path):
        return system.with_model(retrained)
    examples, missing = _examples(workspace, set(trained_on))
    if missing:
        message = (
            f"{name} was saved by {OLD_RELEASE}, which can still run it. This release would train "
            f"it again, but these of its pages, or their gold, are gone: {', '.join(missing)}."
        )
        return replace(system, run=partial(_refuse, message), model=model)
    retrained = system.fit(examples)
    with suppress(StoreError):  # A read-only workspace costs time, not the system.
        write_atomically(path, retrained)
    return system.with_model(retrained)


def _examples(workspace: Workspace, keys: set[str]) -> tuple[list[Example], list[str]]:
    """The gold of the pages with these keys, removed ones too, and the names of those not found."""
    missing = {key: f"the page with text hash {key}" for key in sorted(keys)}
    shipped = set(OLD_SHIPPED_PAGES.read_text().split())
    examples: list[Example] = []
    for dataset in (_WithRemovedPages(workspace, name) for name in dataset_names(workspace)):
        entries = []
        with suppress(StoreError):
            entries = [*dataset.manifest.pages, *dataset.manifest.removed]
        for entry in entries:
            key = page_key(entry.text_sha256)
            if key not in missing or (key in shipped and entry.split == "open"):
                continue
            missing[key] = f"{dataset.name}/{entry.id}"
            with suppress(MidashiError, OSError):
                if gold := read_gold(dataset, entry.id).by_layer:
                    page = read_page(dataset.snapshot_path(entry.id))
                    examples += [(page, marks) for marks in gold.values()]
                    del missing[key]
    return examples, [name for key, name in missing.items() if key not in shipped]


def _refuse(message: str, *page_and_parameters: object, **layers: object) -> NoReturn:
    raise MidashiError(message)
