"""A workspace's systems: tuned parameters, fitted models, predictions, and the user's own code.

Names reach this module from URLs and from other people's files. So code and files outside the
workspace are used only under names that `allow_system` was given on this machine.
"""

from dataclasses import replace
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from msgspec import field

from midashi.errors import MidashiError
from midashi.systems import BUILT_IN, Setting, System, load_system
from midashi.systems.foreign import Predictions
from midashi.systems.own import OwnCode, installed_systems, names_code
from midashi_workbench.store.annotations import GOLD
from midashi_workbench.store.files import (
    Record,
    StoreError,
    checked_name,
    keep_line_ends,
    read_file,
    read_record,
    write_atomically,
    write_record,
)
from midashi_workbench.store.workspace import Workspace

PREDICTION_SUFFIXES = (".jsonl", ".ndjson", ".json")


class SavedSystem(Record, frozen=True, kw_only=True):
    base: str
    settings: dict[str, Setting] = field(default_factory=dict)
    summary: str = ""
    model_sha256: str = ""
    trained_on: tuple[str, ...] = ()


class _Allowed(Record, frozen=True, kw_only=True):
    workspace: str
    """A list that came along in a copy of the workspace allows nothing."""
    folders: dict[str, str]
    """For each name, the folder in which it was typed."""


def system_names(workspace: Workspace) -> list[str]:
    """The systems that can run on any page."""
    own = [name for name in _allowed(workspace) if names_code(name)]
    saved = _stored(workspace, "json")
    return list(dict.fromkeys([*BUILT_IN, *saved, *installed_systems(), *own]))


def predictions_names(workspace: Workspace) -> list[str]:
    outside = [
        name
        for name, folder in _allowed(workspace).items()
        if not names_code(name) and Path(folder, name).is_file()
    ]
    return [*_stored(workspace, "jsonl"), *outside]


def allow_system(workspace: Workspace, name: str) -> None:
    """Commands call this on each name that is typed. Screens then offer that code or file too."""
    if name in BUILT_IN or name in (*_stored(workspace, "json"), *_stored(workspace, "jsonl")):
        return
    if names_code(name):
        load_system(name)
    elif name.lower().endswith(PREDICTION_SUFFIXES):
        _read_predictions(Path(name))
    else:
        return
    path = _allowed_path(workspace)
    with workspace.lock():
        folders = _allowed(workspace) | {name: str(Path.cwd())}
        write_record(path, _Allowed(workspace=str(workspace.root), folders=folders))


def find_system(workspace: Workspace, name: str) -> System:
    """One of `system_names`."""
    saved = _saved(workspace, name)
    if saved is None:
        return _base(workspace, name)
    system = _base(workspace, saved.base).with_settings(saved.settings)
    if saved.model_sha256:
        path = _folder(workspace) / f"{name}.model"
        model = read_file(path) or b""
        if sha256(model).hexdigest() != saved.model_sha256:
            raise StoreError(f"{path} is missing or damaged. Train {name} again.")
        system = system.with_model(model)
    seen = system.trained_on | frozenset(saved.trained_on)
    return replace(system, name=name, summary=saved.summary, trained_on=seen)


def base_name(workspace: Workspace, name: str) -> str:
    """The system whose code a saved one runs; any other is its own base."""
    saved = _saved(workspace, name)
    return saved.base if saved else name


def own_code(workspace: Workspace, name: str) -> OwnCode:
    """The code behind a name that is neither built in nor saved."""
    folder = _allowed(workspace).get(name)
    if names_code(name) and folder is None:
        raise MidashiError(
            f"{name} is code that has not been run in this workspace. To allow it, name it once "
            "on the command line: midashi evaluate --system NAME."
        )
    if not names_code(name) and name not in installed_systems():
        if name in predictions_names(workspace):
            raise MidashiError(f"{name} is a predictions file, which cannot be run or tuned.")
        names = ", ".join([*system_names(workspace), *predictions_names(workspace)])
        raise MidashiError(f"There is no system {name}. Choose from: {names}.")
    return OwnCode(name, Path(folder or workspace.root))


def find_predictions(workspace: Workspace, name: str) -> Predictions | None:
    if name in _stored(workspace, "jsonl"):
        return _read_predictions(_folder(workspace) / f"{name}.jsonl")
    folder = None if names_code(name) else _allowed(workspace).get(name)
    return _read_predictions(Path(folder, name)) if folder else None


def save_system(workspace: Workspace, name: str, system: System, summary: str) -> None:
    """Keep a changed copy of a system under a new name."""
    saved = SavedSystem(
        base=base_name(workspace, system.name),
        settings=system.settings,
        summary=summary,
        model_sha256="" if system.model is None else sha256(system.model).hexdigest(),
        trained_on=tuple(sorted(system.trained_on)),
    )
    with workspace.lock():
        check_free(workspace, name)
        if system.model is not None:
            keep_line_ends(_folder(workspace))
            write_atomically(_folder(workspace) / f"{name}.model", system.model)
        write_record(_folder(workspace) / f"{name}.json", saved)


def save_predictions(workspace: Workspace, name: str, data: bytes) -> None:
    """Keep a predictions file, as it is, under a new name."""
    Predictions(data, name)
    with workspace.lock():
        check_free(workspace, name)
        write_atomically(_folder(workspace) / f"{name}.jsonl", data)


def check_free(workspace: Workspace, name: str) -> None:
    taken = [GOLD, *system_names(workspace), *predictions_names(workspace)]
    if checked_name(name, "a system").casefold() in map(str.casefold, taken):
        raise MidashiError(f"There is already a system named {name}. Choose another name.")


def _base(workspace: Workspace, name: str) -> System:
    return load_system(name) if name in BUILT_IN else own_code(workspace, name).system()


def _saved(workspace: Workspace, name: str) -> SavedSystem | None:
    if name in BUILT_IN or name not in _stored(workspace, "json"):
        return None
    return read_record(_folder(workspace) / f"{name}.json", SavedSystem)


def _stored(workspace: Workspace, suffix: str) -> list[str]:
    return sorted(path.stem for path in _folder(workspace).glob(f"*.{suffix}"))


def _allowed(workspace: Workspace) -> dict[str, str]:
    allowed = read_record(_allowed_path(workspace), _Allowed)
    return allowed.folders if allowed and allowed.workspace == str(workspace.root) else {}


def _read_predictions(path: Path) -> Predictions:
    try:
        stat = path.stat()
        return _indexed(path.resolve(), (stat.st_ino, stat.st_ctime_ns, stat.st_mtime_ns))
    except OSError as error:
        raise MidashiError(f"Could not read {path}: {error.strerror}.") from None


@lru_cache(maxsize=4)
def _indexed(path: Path, file_version: object) -> Predictions:
    return Predictions(path.read_bytes(), path.name)


def _allowed_path(workspace: Workspace) -> Path:
    return workspace.hidden / "own-systems.json"


def _folder(workspace: Workspace) -> Path:
    return workspace.root / "systems"
