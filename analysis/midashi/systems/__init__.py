"""The built-in systems by name. Each is imported only when it is asked for."""

from importlib import import_module
from pathlib import Path

from midashi.errors import MidashiError
from midashi.systems.base import Example, Parameters, Setting, System

__all__ = [
    "BUILT_IN",
    "DEFAULT_SYSTEM",
    "Example",
    "Parameters",
    "Setting",
    "System",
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


def load_system(name: str, folder: Path | None = None) -> System:
    """A built-in or installed system, or `file.py:function` or `module:function` from `folder`.

    It runs the code that is named: never pass it a name from a URL or from someone else's file.
    """
    if name in BUILT_IN:
        module, attribute = BUILT_IN[name]
        system: System = getattr(import_module(f"{__name__}.{module}"), attribute)
        return system

    from midashi.systems.own import OwnCode, installed_systems, names_code

    if not names_code(name) and name not in installed_systems():
        raise MidashiError(
            f"There is no system {name}. Choose from {', '.join([*BUILT_IN, *installed_systems()])}"
            ", or name your own as FILE.py:FUNCTION."
        )
    return OwnCode(name, folder or Path.cwd()).system()
