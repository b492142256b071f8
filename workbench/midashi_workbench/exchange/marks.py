"""What every gold format does with the marks it has read: check them, complete them, store them."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from midashi.errors import MidashiError
from midashi.structure import LAYER_FIELDS, LAYERS, Layer, Span, Structure, statement
from midashi_workbench.store.annotations import GOLD, read_annotation
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.gold import LIMITED_BY_SCORED, read_gold, write_gold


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
    dataset: Dataset, page_id: str, marks: Structure, provenance: str, *, overwrite: bool
) -> tuple[bool, list[str]]:
    """Whether any layer was written, and what to tell. Other gold stays unless `overwrite`."""
    stored = read_annotation(dataset, page_id, GOLD).marks
    # A sole annotator's finished marks are gold too, and the gold record would hide them.
    own = dict.fromkeys(stored.layers, stored) | read_gold(dataset, page_id).by_layer
    differing = [
        layer
        for layer in marks.layers
        if layer not in own
        or _statements(own[layer], layer) != _statements(marks, layer)
        or (overwrite and layer in LIMITED_BY_SCORED and own[layer].scored != marks.scored)
    ]
    kept = [layer for layer in differing if layer in own and not overwrite]
    written = [layer for layer in differing if layer not in kept]
    notes = []
    if kept:
        notes.append(f"kept its own, different gold for {', '.join(kept)} (--update replaces it)")
    if written:
        _check_limits(stored, marks, written)
        write_gold(dataset, page_id, joined(dict.fromkeys(written, marks)), provenance)
        notes.insert(0, f"gold for {', '.join(written)}")
    return bool(written), notes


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
    for heading in marks.headings or ():
        yield "heading", heading.span
        yield "scope", heading.scope or heading.span
    for repeat in marks.repeats or ():
        yield from (("block", block) for block in repeat.blocks)
    yield from (("segment", segment.span) for segment in marks.segments or ())
    yield from (("content", part.span) for part in marks.content or ())
    yield from (("scored range", span) for span in marks.scored or ())
    yield from (("visible range", span) for span in marks.visible or ())
