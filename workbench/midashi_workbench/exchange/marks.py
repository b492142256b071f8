"""What every gold format does with the marks it has read: check them and store them."""

from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise

from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi.structure import LAYER_FIELDS, LAYERS, Layer, Span, Structure, spans_in, statement
from midashi_workbench.store.annotations import (
    GOLD,
    Annotation,
    Status,
    read_annotation,
    update_annotation,
)
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.gold import LIMITED_BY_SCORED, read_gold, with_layers
from midashi_workbench.store.provenance import Provenance


def check_spans(marks: Structure, text_length: int) -> None:
    for what, (start, end) in _spans(marks):
        if not 0 <= start <= end <= text_length:
            raise MidashiError(
                f"the {what} [{start}, {end}] is outside the page text of {text_length} characters"
            )
    for heading in marks.headings or ():
        if heading.scope and (
            heading.scope[0] != heading.span[0] or heading.scope[1] < heading.span[1]
        ):
            raise MidashiError(f"the scope {list(heading.scope)} does not start with its heading")
    for repeat in marks.repeats or ():
        if not repeat.blocks or any(a > b for a, b in pairwise(repeat.blocks)):
            raise MidashiError("a repeat has no blocks, or they are not in page order")


def joined(parts: Mapping[Layer, Structure]) -> Structure:
    """One structure with each layer, and its limits, from the structure that is given for it."""
    limited = [parts[layer] for layer in LAYERS if layer in parts.keys() & LIMITED_BY_SCORED]
    limits = (part.scored for part in limited or parts.values() if part.scored is not None)
    fields = {name: getattr(parts[layer], name) for layer in parts for name in LAYER_FIELDS[layer]}
    return Structure(scored=next(limits, None), **fields)


def store_gold(
    dataset: Dataset,
    page_id: str,
    marks: Structure,
    source: str,
    *,
    overwrite: bool,
    unfinished: Collection[Layer] = (),
) -> tuple[bool, list[str]]:
    """Whether any layer was written, and what to tell. Other gold stays unless `overwrite`.

    An `unfinished` layer has lost marks. It replaces no gold, and any import replaces it.
    """
    with dataset.workspace.lock():
        stored = read_annotation(dataset, page_id, GOLD)
        lacking = {layer for layer in stored.marks.layers if _is_unfinished_import(stored, layer)}
        # A sole annotator's finished marks are gold too, and the gold record would hide them.
        own = dict.fromkeys(stored.marks.layers, stored.marks)
        own |= read_gold(dataset, page_id).by_layer
        differing = [
            layer
            for layer in marks.layers
            if layer not in own
            or _statements(own[layer], layer) != _statements(marks, layer)
            or (overwrite and layer in LIMITED_BY_SCORED and own[layer].scored != marks.scored)
            or (layer in lacking and layer not in unfinished)
        ]
        guarded = (own.keys() - lacking) & set(unfinished if overwrite else LAYERS)
        written = [layer for layer in differing if layer not in guarded]
        if written:
            _check_limits(stored.marks, marks, written)
            new = joined(dict.fromkeys(written, marks))
            write_marks(dataset, page_id, GOLD, new, source, unfinished)
    notes = []
    if done := ", ".join(layer for layer in written if layer not in unfinished):
        notes.append(f"gold for {done}")
    if begun := ", ".join(layer for layer in written if layer in unfinished):
        notes.append(f"{begun} left in progress, as marks are missing")
    if kept := ", ".join(layer for layer in differing if layer in guarded):
        hint = "" if overwrite else " (--update replaces it)"
        notes.append(f"kept its own, different gold for {kept}{hint}")
    return bool(written), notes


def write_marks(
    dataset: Dataset,
    page_id: str,
    author: str,
    marks: Structure,
    source: str,
    unfinished: Collection[Layer],
) -> None:
    def change(record: Annotation) -> Annotation:
        record = with_layers(record, marks, Provenance(source=source))
        begun = {layer: Status("in progress") for layer in marks.layers if layer in unfinished}
        return replace(record, status=record.status | begun)

    update_annotation(dataset, page_id, author, change, source)


def _is_unfinished_import(record: Annotation, layer: Layer) -> bool:
    made = record.provenance.get(layer, Provenance())
    untouched = bool(made.source) and not made.editors and not record.tab
    return untouched and record.state(layer) == "in progress"


def _check_limits(stored: Structure, marks: Structure, written: list[Layer]) -> None:
    """A record has one `scored`, and partial gold must never come to count as whole."""
    new = LIMITED_BY_SCORED.intersection(written)
    staying = LIMITED_BY_SCORED.intersection(stored.layers) - new
    if new and staying and marks.scored not in (None, stored.scored):
        raise MidashiError(
            f"its {min(new)} are labelled on other parts of the page than the {min(staying)} "
            "already here. Import it into another dataset"
        )


def _statements(marks: Structure, layer: Layer) -> object:
    """What a layer says about the page and its own limits, apart from how its marks were made."""
    limits = [getattr(marks, name) for name in LAYER_FIELDS[layer] if name != layer]
    return limits, list(map(statement, marks.marks(layer)))


def _spans(marks: Structure) -> Iterator[tuple[str, Span]]:
    for layer in LAYERS:
        what = "block" if layer == "repeats" else layer.removesuffix("s")
        yield from ((what, span) for mark in marks.marks(layer) for span in spans_in(mark))
    yield from (("scope", heading.scope) for heading in marks.headings or () if heading.scope)
    yield from (("range", span) for span in (*(marks.scored or ()), *(marks.visible or ())))
