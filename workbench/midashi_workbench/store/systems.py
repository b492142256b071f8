"""A workspace's systems: tuned parameters, fitted models, predictions, and the user's own code.

Names reach this module from URLs and from other people's files. So code and files outside the
workspace are used only under names that `allow_system` was given on this machine.
"""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from msgspec import field

from midashi.errors import MidashiError
from midashi.systems import (
    BUILT_IN,
    LLM,
    OPTIONAL,
    RIVALS,
    Setting,
    System,
    is_own_code,
    load_system,
)
from midashi.systems.llm import llm_system
from midashi.systems.llm.client import configured_url
from midashi.systems.own import OwnCode, installed_systems, names_code
from midashi.systems.predictions import (
    MARKDOWN_SUFFIXES,
    Predictions,
    markdown_as_predictions,
)
from midashi.systems.rivals import is_installed
from midashi_workbench.store import journal
from midashi_workbench.store.annotations import GOLD
from midashi_workbench.store.files import (
    Record,
    StoreError,
    checked_name,
    keep_line_ends,
    read_file,
    read_record,
    reporting,
    write_atomically,
    write_record,
)
from midashi_workbench.store.guideline import default_guideline
from midashi_workbench.store.old_models import with_saved_model
from midashi_workbench.store.workspace import Workspace

PREDICTION_SUFFIXES = (".jsonl", ".ndjson", ".json")
LONGEST_DISPLAY_NAME = 60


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


class DisplayNames(Record, frozen=True, kw_only=True):
    names: dict[str, str]


def system_names(workspace: Workspace) -> list[str]:
    """The systems that can run on any page."""
    own = [name for name in _allowed(workspace) if names_code(name)]
    ready = [*filter(is_installed, RIVALS), *([LLM] if configured_url() else [])]
    optional = [name for name in ready if name not in predictions_names(workspace)]
    saved = _stored(workspace, "json")
    return list(dict.fromkeys([*BUILT_IN, *saved, *installed_systems(), *own, *optional]))


def predictions_names(workspace: Workspace) -> list[str]:
    outside = [
        name
        for name, folder in _allowed(workspace).items()
        if not names_code(name) and Path(folder, name).exists()
    ]
    return list(dict.fromkeys([*_stored(workspace, "jsonl"), *outside]))


def removable_names(workspace: Workspace) -> list[str]:
    """Those that were saved, added or named here."""
    return list(dict.fromkeys([*_kept_names(workspace), *_allowed(workspace)]))


def allow_system(workspace: Workspace, name: str) -> None:
    """Commands call this on each name that is typed. Screens then offer that code or file too.

    A folder of Markdown that is called `docling` is meant before the tool of that name.
    """
    if name in (GOLD, *BUILT_IN, *_kept_names(workspace)):
        return
    path = Path(name)
    if names_code(name):
        load_system(name)
    elif path.is_dir() and name in (*OPTIONAL, *installed_systems()):
        if name in installed_systems() or not _markdown_files(path):
            return
    elif path.is_dir() or name.lower().endswith(PREDICTION_SUFFIXES):
        _read_predictions(path)
    else:
        return
    with workspace.lock():
        _write_allowed(workspace, _allowed(workspace) | {name: str(Path.cwd())})


def find_system(workspace: Workspace, name: str) -> System:
    """One of `system_names`."""
    saved = _saved(workspace, name)
    if saved is None:
        return _base(workspace, name)
    _refuse_hidden_model(name, saved)
    system = _base(workspace, saved.base).with_settings(saved.settings)
    if saved.model_sha256:
        path = _folder(workspace) / f"{name}.model"
        model = read_file(path) or b""
        if sha256(model).hexdigest() != saved.model_sha256:
            raise StoreError(f"{path} is missing or damaged. Train {name} again.")
        system = with_saved_model(workspace, name, system, model, saved.trained_on)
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
    if not is_own_code(name):
        if name in predictions_names(workspace):
            raise MidashiError(f"{name} is a predictions file, which cannot be run or tuned.")
        raise _no_such_system(workspace, name)
    return OwnCode(name, Path(folder or workspace.root))


def find_predictions(workspace: Workspace, name: str) -> Predictions | None:
    if name in _stored(workspace, "jsonl"):
        return _read_predictions(_folder(workspace) / f"{name}.jsonl")
    folder = None if names_code(name) else _allowed(workspace).get(name)
    if folder is None or (name in OPTIONAL and not Path(folder, name).is_dir()):
        return None
    return _read_predictions(Path(folder, name))


def save_system(
    workspace: Workspace, name: str, system: System, summary: str, *, overwrite: bool = False
) -> None:
    """Keep a changed copy of a system under a new name."""
    saved = SavedSystem(
        base=base_name(workspace, system.name),
        settings=system.settings,
        summary=summary,
        model_sha256="" if system.model is None else sha256(system.model).hexdigest(),
        trained_on=tuple(sorted(system.trained_on)),
    )
    _refuse_hidden_model(name, saved)
    with workspace.transaction():
        _make_room(workspace, name, overwrite)
        if system.model is not None:
            keep_line_ends(_folder(workspace))
            write_atomically(_folder(workspace) / f"{name}.model", system.model)
        write_record(_folder(workspace) / f"{name}.json", saved)


def save_predictions(
    workspace: Workspace, name: str, data: bytes, *, overwrite: bool = False
) -> None:
    """Keep a predictions file, as it is, under a new name."""
    Predictions(data, name)
    with workspace.transaction():
        _make_room(workspace, name, overwrite)
        write_atomically(_folder(workspace) / f"{name}.jsonl", data)


def predictions_data(path: Path) -> bytes:
    """A predictions file as it is, or a folder of Markdown as one."""
    with reporting(f"read {path}"):
        if not path.is_dir():
            return path.read_bytes()
        files = {f.relative_to(path).as_posix(): f.read_bytes() for f in _markdown_files(path)}
    if not files:
        raise MidashiError(f"The folder {path} has no Markdown files, named PAGE_ID.md.")
    return markdown_as_predictions(files)


def remove_system(workspace: Workspace, name: str) -> None:
    """Its files move to `systems/removed/`. Nothing outside the workspace is touched."""
    with workspace.transaction():
        if name not in removable_names(workspace):
            names = ", ".join(removable_names(workspace)) or "none"
            raise MidashiError(f"{name} cannot be removed. These can: {names}.")
        _set_aside(workspace, name)
        if name in (allowed := _allowed(workspace)):
            _write_allowed(workspace, {key: allowed[key] for key in allowed if key != name})
        if name in display_names(workspace):
            set_display_name(workspace, name, "")


def display_names(workspace: Workspace) -> dict[str, str]:
    record = read_record(_display_names_path(workspace), DisplayNames)
    return record.names if record else {}


def display_name(workspace: Workspace, name: str) -> str:
    return display_names(workspace).get(name, name)


def set_display_name(workspace: Workspace, name: str, shown: str) -> None:
    """What tables and screens call a system. An empty one gives it back its own name."""
    shown = " ".join(shown.split())
    with workspace.lock():
        others = {key: value for key, value in display_names(workspace).items() if key != name}
        names = {*system_names(workspace), *predictions_names(workspace)}
        if shown and name not in names:
            raise _no_such_system(workspace, name)
        if len(shown) > LONGEST_DISPLAY_NAME or not shown.isprintable():
            raise MidashiError(
                f"A display name has at most {LONGEST_DISPLAY_NAME} printable characters."
            )
        if shown in {GOLD, *others.values(), *(names - {name, *others})}:
            raise MidashiError(f"Another system is already shown as {shown}.")
        named = others | ({name: shown} if shown else {})
        write_record(_display_names_path(workspace), DisplayNames(names=named))


def check_free(workspace: Workspace, name: str) -> None:
    """An optional system's name is free: it is what people call that tool's predictions."""
    taken = [GOLD, *BUILT_IN, *installed_systems(), *removable_names(workspace)]
    if checked_name(name, "a system").casefold() in map(str.casefold, taken):
        raise MidashiError(f"There is already a system named {name}. Choose another name.")


def _refuse_hidden_model(name: str, saved: SavedSystem) -> None:
    """Whoever chooses a teammate's system must not send pages out, and pay, unawares."""
    if saved.base == LLM:
        settings = ", ".join(f"{key}={value}" for key, value in saved.settings.items())
        raise MidashiError(
            f"{name} would stand for a language model, which runs only under its own name. "
            f"Name it yourself: {LLM}" + f"({settings})" * bool(settings)
        )


def _make_room(workspace: Workspace, name: str, overwrite: bool) -> None:
    if overwrite:
        _set_aside(workspace, name)
    check_free(workspace, name)


def _set_aside(workspace: Workspace, name: str) -> None:
    if name not in _kept_names(workspace):
        return
    removed = _folder(workspace) / "removed" / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
    with reporting(f"remove {name}"):
        for suffix in ("json", "jsonl", "model"):
            if (path := _folder(workspace) / f"{name}.{suffix}").exists():
                journal.move(path, removed / path.name)


def _no_such_system(workspace: Workspace, name: str) -> MidashiError:
    names = ", ".join([*system_names(workspace), *predictions_names(workspace)])
    return MidashiError(f"There is no system {name}. Choose from: {names}.")


def _base(workspace: Workspace, name: str) -> System:
    if name == LLM and not is_own_code(name):
        return llm_system(default_guideline().text("en"))
    if name in (*BUILT_IN, *OPTIONAL) and not is_own_code(name):
        return load_system(name)
    return own_code(workspace, name).system()


def _saved(workspace: Workspace, name: str) -> SavedSystem | None:
    if name in BUILT_IN or name not in _stored(workspace, "json"):
        return None
    return read_record(_folder(workspace) / f"{name}.json", SavedSystem)


def _stored(workspace: Workspace, suffix: str) -> list[str]:
    return sorted(path.stem for path in _folder(workspace).glob(f"*.{suffix}"))


def _allowed(workspace: Workspace) -> dict[str, str]:
    allowed = read_record(_allowed_path(workspace), _Allowed)
    return allowed.folders if allowed and allowed.workspace == str(workspace.root) else {}


def _write_allowed(workspace: Workspace, folders: Mapping[str, str]) -> None:
    allowed = _Allowed(workspace=str(workspace.root), folders=dict(folders))
    write_record(_allowed_path(workspace), allowed)


def _kept_names(workspace: Workspace) -> list[str]:
    return [*_stored(workspace, "json"), *_stored(workspace, "jsonl")]


def _markdown_files(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in MARKDOWN_SUFFIXES
        and path.is_file()
        and not path.name.startswith(".")
    )


def _read_predictions(path: Path) -> Predictions:
    with reporting(f"read {path}"):
        stats = [file.stat() for file in (_markdown_files(path) if path.is_dir() else [path])]
    return _indexed(path.resolve(), tuple((s.st_ino, s.st_ctime_ns, s.st_mtime_ns) for s in stats))


@lru_cache(maxsize=4)
def _indexed(path: Path, file_versions: object) -> Predictions:
    return Predictions(predictions_data(path), path.name)


def _display_names_path(workspace: Workspace) -> Path:
    return workspace.root / "display-names.json"


def _allowed_path(workspace: Workspace) -> Path:
    return workspace.hidden / "own-systems.json"


def _folder(workspace: Workspace) -> Path:
    return workspace.root / "systems"
