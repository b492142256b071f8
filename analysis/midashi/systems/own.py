"""Users' own systems: a function or a `System` in a file, a module or an installed entry point."""

import inspect
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from hashlib import sha256
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.structure import LAYERS, Structure
from midashi.systems.base import Parameters, Setting, System
from midashi.systems.foreign import checked_structure
from midashi.systems.inputs import CodeInputs, inputs_of

ENTRY_POINT_GROUP = "midashi.systems"
_CODE = re.compile(r"(.+\.py|\w+(\.\w+)*):\w+")


def names_code(name: str) -> bool:
    """Whether it has the form `file.py:function` or `package.module:function`."""
    return bool(_CODE.fullmatch(name))


@lru_cache(maxsize=1)
def installed_systems() -> dict[str, str]:
    return {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}


def function_system(function: Callable[..., object], name: str = "") -> System:
    """A function of a page as a system. Its arguments with plain defaults are the parameters."""
    fields = [
        (argument.name, _parameter_type(argument), argument.default)
        for argument in list(inspect.signature(function).parameters.values())[1:]
        if isinstance(argument.default, Setting)
    ]
    kind = msgspec.defstruct("OwnParameters", fields, bases=(Parameters,)) if fields else Parameters
    return System(
        name or getattr(function, "__name__", "function"),
        partial(_call_with_keywords, function),
        tuple(getattr(function, "layers", LAYERS)),
        kind(),
        summary=(inspect.getdoc(function) or "").partition("\n")[0],
    )


def _parameter_type(argument: inspect.Parameter) -> type:
    return float if argument.annotation in (float, "float") else type(argument.default)


def _call_with_keywords(function: Callable[..., object], page: Page, parameters: Any) -> Structure:
    return checked_structure(page, function(page, **msgspec.structs.asdict(parameters)))


@dataclass(frozen=True)
class OwnCode:
    """Where a system's code is. Worker processes load it again from this."""

    name: str
    folder: Path
    """Where relative paths and modules are sought."""

    def system(self) -> System:
        """The system, made of parts that another process can rebuild."""
        self.inputs.unload_if_changed()
        loaded = self._loaded()
        parameters = msgspec.defstruct(
            "OwnParameters",
            [],
            bases=(type(loaded.parameters),),
            namespace={"__reduce__": lambda p: (self._parameters, (msgspec.structs.asdict(p),))},
        )
        return replace(
            loaded,
            name=self.name,
            run=self._run,
            sweep=loaded.sweep and partial(self._call, "sweep"),
            fit=loaded.fit and partial(self._call, "fit"),
            parameters=parameters(**loaded.settings),
        )

    def sha256(self) -> str:
        """Of the one file that defines it."""
        return sha256(self._source()).hexdigest()

    @property
    def inputs(self) -> CodeInputs:
        return inputs_of(self.folder, self._target[0])

    def _source(self) -> bytes:
        path = self._file() or Path(getattr(self._module(), "__file__", None) or "")
        return path.read_bytes() if path.is_file() else b""

    def _run(self, page: Page, parameters: Any, **options: object) -> Structure:
        for value in msgspec.structs.astuple(parameters):
            if isinstance(value, str):
                self.inputs.note_text(value, self.folder)
        return checked_structure(page, self._call("run", page, parameters, **options))

    def _call(self, part: str, *arguments: object, **keywords: object) -> Any:
        function = getattr(self._loaded(), part)
        # Its prints must not land in the results.
        with redirect_stdout(sys.stderr), self.inputs.watching():
            return function(*arguments, **keywords)

    def _parameters(self, settings: dict[str, Setting]) -> Any:
        return type(self._loaded().parameters)(**settings)

    @property
    def _target(self) -> tuple[str, str]:
        target = self.name if names_code(self.name) else installed_systems()[self.name]
        place, _, attribute = target.rpartition(":")
        return place.strip(), attribute.strip()

    def _file(self) -> Path | None:
        place = self._target[0]
        if place.endswith(".py"):
            return self.folder / Path(place).expanduser()
        beside = self.folder / f"{place}.py"
        return beside if names_code(self.name) and beside.is_file() else None

    def _module(self) -> ModuleType:
        path = self._file()
        if path and not path.is_file():
            raise MidashiError(f"There is no file {path}.")
        folder = str(path.parent if path else self.folder)
        if names_code(self.name) and folder not in sys.path:
            sys.path.append(folder)
        try:
            source = path.read_bytes() if path else b""
            with redirect_stdout(sys.stderr), self.inputs.watching():
                if path:
                    return _executed(path, source, self.inputs, self.inputs.reloads)
                module = import_module(self._target[0])
                self.inputs.note_file(module.__file__ or "")
                return module
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise MidashiError(f"Could not load {self.name}. {cause}") from error

    def _loaded(self) -> System:
        return _system_in(self._module(), *self._target)


@lru_cache(maxsize=16)
def _executed(path: Path, source: bytes, inputs: CodeInputs, reloads: int) -> ModuleType:
    """A file runs again once it or an input has changed, so a running workbench follows edits."""
    inputs.note_source(source, path.parent)
    module = ModuleType(f"midashi_own_{sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(source, path, "exec"), module.__dict__)
    return module


@lru_cache(maxsize=16)
def _system_in(module: ModuleType, place: str, attribute: str) -> System:
    found = getattr(module, attribute, None)
    if not callable(found):
        raise MidashiError(f"{place} has no function or System named {attribute}.")
    return found if isinstance(found, System) else function_system(found)
