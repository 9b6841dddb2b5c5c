"""Folders, zips and gzips to the plain files in them."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo
lazy from compression.zstd import ZstdError
lazy from lzma import LZMAError

from forewarn.errors import InputError
from forewarn.notes import Note, info, listed
from forewarn.reading.files import limits
from forewarn.reading.files.text import encoding_of

_DATA = re.compile(r"\.(csv|tsv|txt|xls[xmb]?|ods|parquet|arff|dta|json|zip|gz)$", re.I)
_NOT_DATA = re.compile(r"(^|/)(\.|~\$|__MACOSX|readme|licen[cs]e|版权)|\[DES\]|说明\.txt$", re.I)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_UTF8_NAME = 1 << 11
_DAMAGE = (BadZipFile, zlib.error, OSError, EOFError, RuntimeError, UnicodeError)


class File(NamedTuple):
    name: str
    data: bytes


def files_at(path: Path, notes: list[Note]) -> Iterator[File]:
    """The file itself, or a folder's data files, still packed."""
    try:
        if not path.is_dir():
            yield _read(path, path.name)
            return
        inside = {p.relative_to(path).as_posix(): p for p in path.rglob("*") if p.is_file()}
        folder = path.resolve().name
        for name in _data_among(list(inside), folder, notes):
            yield _read(inside[name], f"{folder}/{name}")
    except FileNotFoundError:
        raise InputError(f"There is no file or folder at {path}.") from None
    except OSError as error:
        fix = " If it is open in Excel, close it." if isinstance(error, PermissionError) else ""
        raise InputError(
            f"{error.filename or path} can't be read: {error.strerror}.{fix}"
        ) from None


def unpack(file: File, notes: list[Note], depth: int = 0) -> Iterator[File]:
    limits.check(file.name, depth, "archives inside each other")
    try:
        if file.data.startswith(b"\x1f\x8b"):
            yield from unpack(_gunzip(file), notes, depth + 1)
        elif file.data.startswith(b"PK\x03\x04"):
            yield from _unzip(file, notes, depth)
        else:
            yield file
    except (*_DAMAGE, LZMAError, ZstdError) as error:
        raise InputError(
            f"{file.name} can't be unpacked ({error}). Download or save it again, with no password."
        ) from None


def _read(path: Path, name: str) -> File:
    limits.check(name, path.stat().st_size, "bytes")
    # A name that the system could not decode is not text that can be stored or shown.
    return File(name.encode(errors="replace").decode(), path.read_bytes())


def _data_among(names: list[str], holder: str, notes: list[Note]) -> list[str]:
    limits.check(holder, len(names), "files")
    kept = {name for name in names if _DATA.search(name) and not _NOT_DATA.search(name)}
    for name in [name for name in kept if PurePosixPath(name).name == "num.txt"]:
        kept -= {name.replace("num.txt", part) for part in ("pre.txt", "tag.txt")}
    if not kept:
        raise InputError(f"{holder} holds no table: no CSV, Excel, Parquet, ARFF or Stata file.")
    if skipped := sorted(set(names) - kept):
        notes.append(info("{file}: passed over {files}.", file=holder, files=listed(skipped, 4)))
    return sorted(kept)


def _gunzip(file: File) -> File:
    unpacked = io.BytesIO()
    with gzip.GzipFile(fileobj=io.BytesIO(file.data)) as stream:
        while unpacked.write(stream.read(2**22)):
            limits.check_unpacked(file.name, len(file.data), unpacked.tell())
    return File(re.sub(r"(?i)\.gz$", "", file.name), unpacked.getvalue())


def _unzip(file: File, notes: list[Note], depth: int) -> Iterator[File]:
    with ZipFile(io.BytesIO(file.data)) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        limits.check_unpacked(file.name, len(file.data), sum(m.file_size for m in members))
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            yield file
            return
        named = _by_name(members)
        for name in _data_among(list(named), file.name, notes):
            data = archive.read(named[name])
            yield from unpack(File(f"{file.name}/{name}", data), notes, depth + 1)


def _by_name(members: list[ZipInfo]) -> dict[str, ZipInfo]:
    """Windows writes names in the system's code page, and `zipfile` takes that for DOS's."""
    raw = {m: m.orig_filename.encode("cp437") for m in members if not m.flag_bits & _UTF8_NAME}
    encoding = encoding_of(b" ".join(raw.values()))
    names = {member: name.decode(encoding, "replace") for member, name in raw.items()}
    return {names.get(m, m.filename).replace("\\", "/"): m for m in members}
