"""How each layer of a page's gold record came about."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Literal

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from midashi.structure import Layer, Structure, statement

MergeMethod = Literal["majority", "unanimity", "adjudication"]


class MergeInput(Struct, frozen=True):
    """One person's marks as they went into a merge."""

    revision: int
    digest: str


class Provenance(Struct, frozen=True, kw_only=True, omit_defaults=True):
    source: str = ""
    """What it was imported from."""
    annotator: str = ""
    """The sole annotator whose marks were copied."""
    rule: MergeMethod | None = None
    adjudicator: str = ""
    inputs: dict[str, MergeInput] = field(default_factory=dict)
    """By person, to tell when their marks have changed since the merge."""
    digest: str = ""
    """Of the merged layer, to tell when it has been edited since."""
    editors: tuple[str, ...] = ()

    def edited_by(self, editor: str) -> "Provenance":
        return replace(self, editors=tuple(dict.fromkeys((*self.editors, editor))))

    def credit(self, layer: Layer) -> str:
        """Where the marks first came from, in words."""
        if self.rule is None:
            return f"{layer} by {self.annotator}" if self.annotator else self.source
        how = "adjudicated" if self.rule == "adjudication" else f"merged by {self.rule}"
        how += f" by {self.adjudicator}" if self.adjudicator else ""
        return f"{layer} of {', '.join(self.inputs)}, {how}"


def in_words(by_layer: Mapping[Layer, Provenance]) -> str:
    credits = [provenance.credit(layer) for layer, provenance in by_layer.items()]
    credits += [f"edited by {name}" for made in by_layer.values() for name in made.editors]
    return "; ".join(dict.fromkeys(filter(None, credits)))


def layer_digest(marks: Structure, layer: Layer) -> str:
    """Changes with what the marks say about the page, but not with how they were made."""
    statements = [statement(mark) for mark in marks.marks(layer)]
    return sha256(msgspec.json.encode(statements)).hexdigest()[:16]
