"""Whatever can answer for a page, by name: a system, predictions, `@person` or `gold`."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from hashlib import sha256
from math import nan
from threading import Lock
from typing import NamedTuple

import msgspec

import midashi
from midashi.batch import Failure, Workers
from midashi.errors import MidashiError, failure_message
from midashi.page import Page
from midashi.progress import Progress, unwatched
from midashi.structure import LAYER_FIELDS, LAYERS, Layer, Structure
from midashi.systems import BUILT_IN, LLM, RIVALS, Setting, System, is_own_code
from midashi.systems.foreign import predicted_structure
from midashi.systems.llm import instructions
from midashi.systems.llm.client import configured_url
from midashi.systems.predictions import PredictionsByPage
from midashi.systems.rivals import rival_version
from midashi_workbench.evaluation.asking import AskedOnce
from midashi_workbench.evaluation.digests import THIS_PROCESS, digest
from midashi_workbench.store.annotations import GOLD, authors, read_annotation
from midashi_workbench.store.answers import AnswerStore, ReplyStore
from midashi_workbench.store.datasets import Dataset, PageEntry
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.guideline import default_guideline, guideline_version, read_guideline
from midashi_workbench.store.systems import (
    base_name,
    display_names,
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
    seconds: float | None = None
    """What the answer took, if it was made earlier; NaN if that is unknown."""


@dataclass(frozen=True)
class AnswerSource:
    """A system, a predictions file, a person or the gold: a row of the tables."""

    name: str
    layers: tuple[Layer, ...]
    signature: str
    for_page: Callable[[PageEntry], PendingAnswer]
    has_seen: Callable[[str], bool] = lambda text_sha256: False
    display_name: str = ""
    asked: AskedOnce | None = None

    @property
    def label(self) -> str:
        """What tables and screens call it."""
        return self.display_name or self.name

    def fetch(
        self, entries: Sequence[PageEntry], workers: Workers, progress: Progress = unwatched
    ) -> int:
        """Get the answers that are to be stored, all at once. Returns how many already were."""
        return self.asked.fetch(entries, workers, progress) if self.asked else 0


def answer(dataset: Dataset, page_id: str, name: str, layer: Layer | None = None) -> Structure:
    """What `name` says of a page. It is safe to take the name from a URL.

    Name the layer to use gold as a reference, as its layers can differ in how partial they are.
    """
    if name == GOLD and layer:
        return read_gold(dataset, page_id).by_layer.get(layer, Structure())
    source = find_source(dataset, name)
    pending, page = source.for_page(dataset.entry(page_id)), dataset.page(page_id)
    one_at_a_time, recent = _recent(page, pending.key)
    try:
        with one_at_a_time:
            if source.asked:
                return pending.compute(page)
            if not recent:
                recent.append(pending.compute(page))
            return recent[0]
    except Exception as error:
        raise MidashiError(f"{name} failed on {page_id}. {failure_message(error)}") from error


@lru_cache(maxsize=8)
def _recent(page: Page, key: str) -> tuple[Lock, list[Structure]]:
    """Annotate wants an answer again at each edit, even while the first request is under way."""
    return Lock(), []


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
    plain_name, settings = split_settings(name)
    if name == GOLD:
        source = AnswerSource(name, LAYERS, name, partial(_ask_gold, dataset))
    elif name.startswith("@"):
        source = AnswerSource(name, LAYERS, name, partial(_ask_person, dataset, name[1:]))
    elif name not in BUILT_IN and (predictions := find_predictions(dataset.workspace, name)):
        for_page = partial(_ask_file, predictions.for_pages(dataset.entries()), predictions.layers)
        signature = f"{name}(file={predictions.sha256[:8]})"
        source = AnswerSource(name, predictions.layers, signature, for_page)
    else:
        source = _named_system(dataset, plain_name, settings)
    shown = display_names(dataset.workspace).get(plain_name)
    return replace(
        source, name=name, display_name=name_with_settings(shown, settings) if shown else ""
    )


def system_source(system: System, dataset: Dataset) -> AnswerSource:
    """For a system made in Python. Nothing identifies its code, so its answers are not stored."""
    return _asked_once(system, _signature(system), AskedOnce(dataset, _portable(system)))


def dataset_system(dataset: Dataset, name: str) -> System:
    """As `find_system`, but `llm` follows this dataset's guideline and keeps its replies."""
    system = find_system(dataset.workspace, name)
    if base_name(dataset.workspace, name) != LLM:
        return system
    replies = ReplyStore(dataset.workspace)
    return replace(system, run=partial(system.run, guideline=_guideline(dataset), paid=replies))


def _guideline(dataset: Dataset) -> str:
    """In each language that the team has written it in, else in English."""
    guideline = read_guideline(dataset, guideline_version(dataset))
    default = default_guideline()
    written = [code for code, lines in guideline.lines.items() if lines != default.lines.get(code)]
    return "\n\n".join(map(guideline.text, written or ["en"]))


def _named_system(dataset: Dataset, name: str, settings: Mapping[str, Setting]) -> AnswerSource:
    workspace = dataset.workspace
    system = dataset_system(dataset, name).with_settings(settings)
    base = base_name(workspace, name)
    if is_own_code(base):
        code = own_code(workspace, base)
        signature = _signature(system, file=code.sha256()[:8])
        key = digest(midashi.__version__, str(code.folder), signature)
        asked = AskedOnce(dataset, _portable(system), AnswerStore(workspace, name, key), code)
        return _asked_once(system, signature, asked, code.inputs.reloads)
    if base == LLM:
        prompt = digest(instructions(_guideline(dataset)))
        key = digest(configured_url(), prompt, system.settings["model"], system.settings["size"])
        asked = AskedOnce(dataset, system, AnswerStore(workspace, name, key))
        return _asked_once(system, _signature(system, prompt=prompt[:8]), asked)
    signature = _signature(system, **({"version": rival_version(base)} if base in RIVALS else {}))
    pending = PendingAnswer(_portable(system), system.layers, digest(base, signature))
    return AnswerSource(name, system.layers, signature, lambda _: pending, system.has_seen)


def _signature(system: System, **facts: Setting) -> str:
    if system.model is not None:
        facts["model"] = sha256(system.model).hexdigest()[:16]
    return name_with_settings(system.name, system.settings | facts)


def _portable(system: System) -> System:
    return replace(system, trained_on=frozenset(), sweep=None, fit=None)


def _asked_once(system: System, signature: str, asked: AskedOnce, reloads: int = 0) -> AnswerSource:
    def for_page(entry: PageEntry) -> PendingAnswer:
        known = asked.known(entry)
        if known is None:
            key = digest(THIS_PROCESS, signature, reloads)
            return PendingAnswer(partial(asked.ask, entry), system.layers, key)
        if isinstance(known, Failure):
            return _failed(known.message, system.layers)
        give = partial(_give, known.marks)
        return PendingAnswer(give, system.layers, digest(known), known.seconds)

    return AnswerSource(
        system.name, system.layers, signature, for_page, system.has_seen, asked=asked
    )


def _ask_file(
    predictions: PredictionsByPage, layers: tuple[Layer, ...], entry: PageEntry
) -> PendingAnswer:
    try:
        line = predictions.line_for(entry)
    except MidashiError as error:
        return _failed(str(error), layers)
    return PendingAnswer(partial(predicted_structure, line), layers, digest(line), nan)


def _ask_person(dataset: Dataset, person: str, entry: PageEntry) -> PendingAnswer:
    record = read_annotation(dataset, entry.id, person)
    finished = {
        layer: record.marks.marks(layer) if record.state(layer) == "done" else None
        for layer in LAYERS
    }
    return _known(msgspec.structs.replace(record.marks, **finished))


def _ask_gold(dataset: Dataset, entry: PageEntry) -> PendingAnswer:
    by_layer = read_gold(dataset, entry.id).by_layer
    fields = {
        name: getattr(by_layer[layer], name) for layer in by_layer for name in LAYER_FIELDS[layer]
    }
    return _known(msgspec.structs.replace(next(iter(by_layer.values()), Structure()), **fields))


def _known(marks: Structure) -> PendingAnswer:
    return PendingAnswer(partial(_give, marks), marks.layers, digest(marks), nan)


def _failed(message: str, layers: tuple[Layer, ...]) -> PendingAnswer:
    return PendingAnswer(partial(_refuse, message), layers, message, nan)


def _give(marks: Structure, page: Page) -> Structure:
    return marks


def _refuse(message: str, page: Page) -> Structure:
    raise MidashiError(message)
