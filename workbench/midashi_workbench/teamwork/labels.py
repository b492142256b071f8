"""The store's words for layers and states, in the viewer's language."""

from midashi.structure import Layer
from midashi_workbench.store.annotations import State
from midashi_workbench.store.gold_status import GoldStatus
from midashi_workbench.translation import N_, t

_LAYERS: dict[Layer, str] = {
    "headings": N_("Headings"),
    "repeats": N_("Repeats"),
    "segments": N_("Segments"),
    "content": N_("Content"),
}
_STATES: dict[State, str] = {
    "not started": "–",
    "in progress": N_("in progress"),
    "done": N_("✓ done"),
    "skipped": N_("skipped"),
}
_GOLD_STATUSES = {
    GoldStatus.NONE: N_("none"),
    GoldStatus.IN_PROGRESS: N_("in progress"),
    GoldStatus.SKIPPED: N_("skipped"),
    GoldStatus.WAITING: N_("waiting"),
    GoldStatus.TO_MERGE: N_("to merge"),
    GoldStatus.OUT_OF_DATE: N_("out of date"),
    GoldStatus.ONE_ANNOTATOR: N_("one annotator's"),
    GoldStatus.IMPORTED: N_("imported"),
    GoldStatus.EDITED: N_("edited"),
    GoldStatus.MAJORITY: N_("majority"),
    GoldStatus.UNANIMITY: N_("unanimity"),
    GoldStatus.ADJUDICATED: N_("adjudicated"),
}


def layer_label(layer: Layer) -> str:
    return t(_LAYERS[layer])


def state_label(state: State) -> str:
    return t(_STATES[state])


def status_label(status: GoldStatus) -> str:
    return t(_GOLD_STATUSES[status])
