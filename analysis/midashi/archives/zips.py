"""Unpack ZIP files into a scratch folder, within limits."""

import shutil
import stat
import unicodedata
import zipfile
import zlib
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO

from turbohtml.detect import Detection, detect

from midashi.errors import PageError
from midashi.page.encoding import decode

MAX_MEMBERS = 500_000
MAX_EXPANSION = 100
"""Times its own size that an archive may unpack to, beyond `FREE_EXPANSION_BYTES`."""
FREE_EXPANSION_BYTES = 256 * 2**20

_UTF8_NAME = 0x800
_NAME_ENCODINGS = Detection(allowed=frozenset(["utf-8", "shift_jis"]))
"""Names are too short to choose among all encodings. Others are read as the format's CP437."""
_ENCRYPTED = 0x1


def unpack_zip(archive: Path, folder: Path) -> list[tuple[str, str]]:
    """Returns the members that were left out, each with the reason."""
    left_out = []
    try:
        with zipfile.ZipFile(archive) as opened:
            members = [member for member in opened.infolist() if not member.is_dir()]
            if len(members) > MAX_MEMBERS:
                raise PageError(f"it holds more than the limit of {MAX_MEMBERS:,} files")
            check_expansion(archive, sum(member.file_size for member in members))
            for member, name in zip(members, _names(members), strict=True):
                try:
                    _check_member(member)
                    with opened.open(member) as content:
                        save_inside(folder, name, content)
                except (PageError, zipfile.BadZipFile, zlib.error, EOFError) as error:
                    left_out.append((name, str(error) or "it is cut short"))
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
        raise PageError(f"the ZIP archive is damaged ({error})") from None
    return left_out


def save_inside(folder: Path, name: str, content: IO[bytes]) -> None:
    """Write a file of an archive or upload. A name that is taken gets a number."""
    relative = PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))
    if relative.is_absolute() or ".." in relative.parts or not relative.parts:
        raise PageError("its path leads out of the archive")
    path = folder / relative
    try:
        if not path.resolve().is_relative_to(folder.resolve()):  # A drive letter, on Windows.
            raise PageError("its path leads out of the archive")
        others = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
        path = next(other for other in others if not other.exists()) if path.exists() else path
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            shutil.copyfileobj(content, file)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        path.unlink()
        raise
    except (OSError, ValueError, RecursionError) as error:
        raise PageError(f"it cannot be saved ({getattr(error, 'strerror', error)})") from None


def check_zip_size(archive: Path) -> None:
    """For a ZIP that a library unpacks, such as a workbook."""
    with zipfile.ZipFile(archive) as opened:
        check_expansion(archive, sum(member.file_size for member in opened.infolist()))


def _names(members: list[zipfile.ZipInfo]) -> list[str]:
    """Windows writes names in its own code page and macOS in UTF-8, and neither says so."""
    raw = [b"" if m.flag_bits & _UTF8_NAME else m.orig_filename.encode("cp437") for m in members]
    encoding = detect(b"\n".join(raw), _NAME_ENCODINGS).encoding
    return [
        decode(name, encoding) if encoding and not name.isascii() else member.filename
        for member, name in zip(members, raw, strict=True)
    ]


def _check_member(member: zipfile.ZipInfo) -> None:
    if stat.S_ISLNK(member.external_attr >> 16):
        raise PageError("it is a link")
    if member.flag_bits & _ENCRYPTED:
        raise PageError("it is locked with a password")
    # Python unpacks the other methods with no bound on memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise PageError(
            "it is not compressed with Deflate: unpack the archive and import its folder"
        )


def check_expansion(archive: Path, unpacked: int) -> None:
    if unpacked > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * archive.stat().st_size):
        raise PageError(
            f"it unpacks to more than the limit of {FREE_EXPANSION_BYTES >> 20} MB "
            f"and {MAX_EXPANSION} times its size"
        )
