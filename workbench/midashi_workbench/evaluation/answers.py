"""Whatever can answer for a page, by name: a system, predictions, `@person` or `gold`."""

import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from typing import NamedTuple

import msgspec

from midashi.batch import Workers
from midashi.errors import MidashiError, failure_message
from midashi.page import Page
from midashi.progress import Progress, unwatched
from midashi.structure import LAYERS, Layer, Structure
from midashi.systems import BUILT_IN, Setting, System
from midashi.systems.foreign import Predictions, predicted_structure
from midashi_workbench.evaluation.digests import THIS_PROCESS, digest
from midashi_workbench.store.annotations import GOLD, authors, read_annotation
from midashi_workbench.store.datasets import Dataset, PageEntry
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.systems import (
    base_name,
    find_predictions,
    find_system,
    own_code,
    predictions_names,
    system_names,
)

_WITH_SETTINGS = re.compile(r"([^()]+)\(([^()]*=[^()]*)\)")


class PendingAnswer(NamedTuple):
    """How to get one page's answer, in any process."""

    compute: Callable[[Page], Structure]
    layers: tuple[Layer, ...]
    """Those it is to be scored on."""
    key: str
    """Changes whenever the answer for the same page may."""

    def ask(self, page: Page) -> Structure:
        return self.compute(page)


@dataclass(frozen=True)
class AnswerSource:
    """A system, a predictions file, a person or the gold: a row of the tables."""

    name: str
    layers: tuple[Layer, ...]
    signature: str
    for_page: Callable[[PageEntry], PendingAnswer]
    has_seen: Callable[[str], bool] = lambda text_sha256: False
    display_name: str = ""

    @property
    def label(self) -> str:
        """What tables and screens call it."""
        return self.display_name or self.name

    def fetch(
        self, entries: Sequence[PageEntry], workers: Workers, progress: Progress = unwatched
    ) -> None:
        """Get the answers that are stored, for many pages at once. `for_page` gets them singly."""

    def question(self, entry: PageEntry) -> PendingAnswer:
        return self.for_page(entry)


def answer(dataset: Dataset, page_id: str, name: str, layer: Layer | None = None) -> Structure:
    """What `name` says of a page. It is safe to take the name from a URL.

    Name the layer to use gold as a reference, as its layers can differ in how partial they are.
    """
    if name == GOLD and layer:
        return read_gold(dataset, page_id).by_layer.get(layer, Structure())
    pending = find_source(dataset, name).for_page(dataset.entry(page_id))
    page = dataset.page(page_id)
    try:
        return pending.compute(page)
    except Exception as error:
        raise MidashiError(f"{name} failed on {page_id}. {failure_message(error)}") from error


def answer_names(dataset: Dataset, page_id: str | None = None) -> list[str]:
    """Systems, predictions, and the people who marked the page or, without one, any page."""
    page_ids = [page_id] if page_id else [entry.id for entry in dataset.entries()]
    people = {person for page in page_ids for person in authors(dataset, page)} - {GOLD}
    workspace = dataset.workspace
    return [
        *system_names(workspace),
        *predictions_names(workspace),
        *map("@".__add__, sorted(people)),
    ]


def name_with_settings(name: str, settings: Mapping[str, Setting]) -> str:
    """Such as `distance(n1=4, n2=3)`, which is a name like any other."""
    name, given = split_settings(name)
    listed = ", ".join(f"{key}={value}" for key, value in {**given, **settings}.items())
    return f"{name}({listed})" if listed else name


def split_settings(name: str) -> tuple[str, dict[str, str]]:
    if not (match := _WITH_SETTINGS.fullmatch(name)):
        return name, {}
    pairs = (pair.partition("=") for pair in match[2].split(","))
    return match[1].strip(), {key.strip(): value.strip() for key, _, value in pairs}


def find_source(dataset: Dataset, name: str) -> AnswerSource:
    workspace = dataset.workspace
    if name == GOLD:
        return AnswerSource(name, LAYERS, name, partial(_ask_gold, dataset))
    if name.startswith("@"):
        return AnswerSource(name, LAYERS, name, partial(_ask_person, dataset, name[1:]))
    if name not in BUILT_IN and (predictions := find_predictions(workspace, name)):
        signature = f"{name}(file={predictions.sha256[:8]})"
        return AnswerSource(name, predictions.layers, signature, partial(_ask_file, predictions))

    plain_name, settings = split_settings(name)
    system = find_system(workspace, plain_name).with_settings(settings)
    base = base_name(workspace, plain_name)
    if base in BUILT_IN:
        return _running(name, system, base)
    # What the user's code imports or reads is unknown, so its results last only for this process.
    file = own_code(workspace, base).sha256()[:8]
    return _running(name, system, f"{THIS_PROCESS} {base}", file=file)


def system_source(system: System) -> AnswerSource:
    """For a system made in Python. Nothing identifies its code, so no result is used twice."""
    return _running(system.name, system, secrets.token_hex(8))


def _running(name: str, system: System, code: str, **facts: Setting) -> AnswerSource:
    if system.model is not None:
        facts["model"] = sha256(system.model).hexdigest()[:16]
    signature = name_with_settings(system.name, system.settings | facts)
    portable = replace(system, trained_on=frozenset(), sweep=None, fit=None)
    pending = PendingAnswer(portable, system.layers, digest(code, signature))
    return AnswerSource(name, system.layers, signature, lambda _: pending, system.has_seen)


def _ask_file(predictions: Predictions, entry: PageEntry) -> PendingAnswer:
    try:
        line = predictions.line_for(entry.text_sha256, (entry.id, entry.source, entry.url))
    except MidashiError as error:
        return PendingAnswer(partial(_refuse, str(error)), predictions.layers, str(error))
    return PendingAnswer(partial(predicted_structure, line), predictions.layers, digest(line))


def _ask_person(dataset: Dataset, person: str, entry: PageEntry) -> PendingAnswer:
    record = read_annotation(dataset, entry.id, person)
    finished = {
        layer: record.marks.marks(layer) if record.state(layer) == "done" else None
        for layer in LAYERS
    }
    return _known(msgspec.structs.replace(record.marks, **finished))


def _ask_gold(dataset: Dataset, entry: PageEntry) -> PendingAnswer:
    by_layer = read_gold(dataset, entry.id).by_layer
    layers = {layer: marks.marks(layer) for layer, marks in by_layer.items()}
    return _known(msgspec.structs.replace(next(iter(by_layer.values()), Structure()), **layers))


def _known(marks: Structure) -> PendingAnswer:
    return PendingAnswer(partial(_give, marks), marks.layers, digest(marks))


def _give(marks: Structure, page: Page) -> Structure:
    return marks


def _refuse(message: str, page: Page) -> Structure:
    raise MidashiError(message)


Contender = AnswerSource
Question = PendingAnswer
find_contender, system_contender = find_source, system_source
