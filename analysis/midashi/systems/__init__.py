"""The built-in systems by name. Each is imported only when it is asked for."""

from importlib import import_module
from pathlib import Path

from midashi.errors import MidashiError
from midashi.systems.base import Example, Parameters, Setting, System

__all__ = [
    "BUILT_IN",
    "DEFAULT_SYSTEM",
    "LLM",
    "OPTIONAL",
    "RIVALS",
    "Example",
    "Parameters",
    "Setting",
    "System",
    "is_own_code",
    "load_system",
]

BUILT_IN = {
    "learned": ("learned", "LEARNED"),
    "tags": ("tags", "TAGS"),
    "local": ("local", "LOCAL"),
    "repeats-basic": ("repeats", "REPEATS_BASIC"),
    "repeats": ("repeats", "REPEATS"),
    "distance": ("distance.method", "DISTANCE"),
    "distance-auto": ("distance.auto", "DISTANCE_AUTO"),
}
DEFAULT_SYSTEM = "learned"
RIVALS = ("docling", "markitdown", "trafilatura")
LLM = "llm"
OPTIONAL = (*RIVALS, LLM)
"""These need an extra or an address, and run only when they are named."""


def is_own_code(name: str) -> bool:
    from midashi.systems.own import installed_systems, names_code

    return name not in BUILT_IN and (names_code(name) or name in installed_systems())


def load_system(name: str, folder: Path | None = None) -> System:
    """A built-in or installed system, or `file.py:function` or `module:function` from `folder`.

    It runs the code that is named: never pass it a name from a URL or from someone else's file.
    """
    if name in BUILT_IN:
        module, attribute = BUILT_IN[name]
        system: System = getattr(import_module(f"{__name__}.{module}"), attribute)
        return system

    from midashi.systems.own import OwnCode, installed_systems

    if is_own_code(name):
        return OwnCode(name, folder or Path.cwd()).system()
    if name == LLM:
        from midashi.systems.llm import llm_system

        return llm_system()
    if name in RIVALS:
        from midashi.systems.rivals import rival_system

        return rival_system(name)
    names = ", ".join([*BUILT_IN, *OPTIONAL, *installed_systems()])
    raise MidashiError(
        f"There is no system {name}. Choose from {names}, or name your own as FILE.py:FUNCTION."
    )
