"""What every analysis system is: a function from a page and typed parameters to a structure."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import msgspec

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.structure import Layer, Structure

Setting = bool | int | float | str
Example = tuple[Page, Structure]
"""A page with its gold."""


class Parameters(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Subclass with flat fields that have defaults; `msgspec.Meta` bounds and describes them."""


@dataclass(frozen=True)
class System:
    name: str
    run: Callable[..., Structure]
    """Called as `run(page, parameters)`, and with `model=bytes` once the system is refitted."""
    layers: tuple[Layer, ...]
    parameters: Any = field(default_factory=Parameters)
    summary: str = ""
    sweep: Callable[[Page, Sequence[Any]], Iterable[Structure]] | None = None
    """Gives what `run` would for each of many parameter sets, sharing the work between them."""
    fit: Callable[[Iterable[Example]], bytes] | None = None
    """Makes a model from gold, if the system can learn."""
    model: bytes | None = None
    """The model from `fit`; None for the shipped one."""
    trained_on: frozenset[str] = frozenset()
    """The first 16 digits of the text hash of each page it was trained or tuned on."""
    takes_layers: bool = False
    """Whether `run` takes `layers=`, and then skips the work that only other layers need."""

    def __call__(self, page: Page, layers: Collection[Layer] | None = None) -> Structure:
        """Name the `layers` that you need, to save time. The answer may still hold others."""
        if layers is None or not self.takes_layers:
            return self.run(page, self.parameters)
        wanted = tuple(layer for layer in self.layers if layer in layers)
        return self.run(page, self.parameters, layers=wanted)

    @property
    def settings(self) -> dict[str, Setting]:
        return msgspec.structs.asdict(self.parameters)

    def with_settings(self, settings: Mapping[str, Setting]) -> "System":
        """The system with some parameters changed. Values may be text, as typed."""
        if unknown := sorted(settings.keys() - self.settings.keys()):
            known = ", ".join(self.settings) or "none"
            raise MidashiError(f"{self.name} has no parameter {unknown[0]}. It has: {known}.")
        try:
            parameters = msgspec.convert(
                {**self.settings, **settings}, type(self.parameters), strict=False
            )
        except msgspec.ValidationError as error:
            cause, _, path = str(error).partition(" - at ")
            key = path.strip("`$.")
            raise MidashiError(
                f"Bad parameter for {self.name}: {key} cannot be {settings.get(key)!r}. {cause}."
            ) from None
        return replace(self, parameters=parameters)

    def with_model(self, model: bytes, trained_on: Iterable[str] = ()) -> "System":
        return replace(
            self,
            run=partial(self.run, model=model),
            sweep=None,
            model=model,
            trained_on=frozenset(map(page_key, trained_on)),
        )

    def has_seen(self, text_sha256: str) -> bool:
        return page_key(text_sha256) in self.trained_on


def page_key(text_sha256: str) -> str:
    return text_sha256[:16]
