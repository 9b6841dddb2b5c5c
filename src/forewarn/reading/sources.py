"""Whatever the user gave, as sheets."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
lazy import pandas as pd

from forewarn.errors import InputError
from forewarn.notes import Note, info
from forewarn.reading.files import delimited, frames, limits, sec
from forewarn.reading.files.archives import File, files_at, unpack
from forewarn.reading.files.text import to_utf8
from forewarn.reading.files.workbooks import read_workbook
from forewarn.reading.options import ReadOptions
from forewarn.reading.sheets import Sheet

type Source = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | pd.DataFrame

_MOST_ALIKE = 6


@dataclass
class Opened:
    sheets: list[Sheet] = field(default_factory=list)
    hashes: dict[str, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)

    def record(self, name: str, digest: str) -> None:
        clash = self.hashes.get(name, digest) != digest
        self.hashes[f"{name} ({len(self.hashes) + 1})" if clash else name] = digest

    def summary(self) -> tuple[Note, ...]:
        """The notes, without the thousand alike that a folder of files would give."""
        seen: Counter[str] = Counter()
        kept = []
        for note in self.notes:
            seen[note.template] += 1
            if seen[note.template] <= _MOST_ALIKE and note not in kept:
                kept.append(note)
        if hidden := sum(max(count - _MOST_ALIKE, 0) for count in seen.values()):
            kept.append(info("{count} more notes like these are not shown.", count=hidden))
        return tuple(kept)


def open_sources(
    sources: Sequence[Source], options: ReadOptions, may_be_empty: bool = False
) -> Opened:
    if not len(sources):
        raise InputError("Name at least one file or frame to read.")
    opened = Opened()
    for number, source in enumerate(sources, 1):
        if isinstance(source, str | os.PathLike):
            opened.sheets += _read_path(Path(source).expanduser(), options, opened)
        else:
            sheet = frames.read_frame(f"frame {number}", frames.to_polars(source), opened.notes)
            opened.sheets.append(sheet)
            opened.record(sheet.name, frames.fingerprint(sheet.frame))
    for sheet in opened.sheets:
        if sheet.frame.is_empty() and not may_be_empty and not sheet.vendor:
            raise InputError(f"{sheet.name} has a header but no rows.")
    return opened


def _read_path(path: Path, options: ReadOptions, opened: Opened) -> Iterator[Sheet]:
    waiting: dict[str, dict[str, File]] = {}
    for packed in files_at(path, opened.notes):
        opened.record(packed.name, hashlib.sha256(packed.data).hexdigest())
        size = 0
        for file in unpack(packed, opened.notes):
            size += len(file.data)
            limits.check(packed.name, size, "bytes when unpacked")
            folder, _, leaf = file.name.rpartition("/")
            if leaf not in ("sub.txt", "num.txt") or not file.data.startswith(b"adsh\t"):
                yield from _read_file(file, options, opened.notes)
                continue
            waiting.setdefault(folder, {})[leaf] = file
            if len(waiting[folder]) == 2:
                pair = waiting.pop(folder)
                yield sec.read_data_set(folder, pair["sub.txt"].data, pair["num.txt"].data)
    if waiting:
        raise InputError(f"{path.name}: give the zip or folder that holds sub.txt and num.txt.")


def _read_file(file: File, options: ReadOptions, notes: list[Note]) -> list[Sheet]:
    """Goes by content, since exports called .xls are often text."""
    if not file.data:
        raise InputError(f"{file.name} is empty.")
    if file.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(file, options, notes)
    if file.data.startswith(b"PAR1"):
        return [frames.read_frame(file.name, frames.read_parquet(file), notes)]
    if file.name.lower().endswith(".dta"):
        frame = frames.read_stata(file, options.encoding, notes)
        return [frames.read_frame(file.name, frame, notes)]
    if re.match(rb"%PDF|\s*<(\?xml|html|!doctype|table)", file.data, re.I):
        raise InputError(f"{file.name} is a PDF or a web page. Save its table as .xlsx or .csv.")
    text = to_utf8(file.name, file.data, options.encoding, notes)
    if re.match(rb'\s*(\[\s*)?\{\s*"', text):
        return [sec.read_company_facts(file.name, text)]
    if re.search(rb"(?im)^@relation\b", text[: 2**16]):
        return [delimited.read_arff(file.name, text, notes)]
    return [delimited.read_delimited(file.name, text, options, notes)]
