"""Bytes to text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager

lazy import chardet

from forewarn.errors import InputError
from forewarn.notes import Note, info

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "big5hkscs", "cp1252")
# UTF-16 has no ASCII to pass over.
_FOREIGN_WORDS = re.compile(
    rb"^(?:\xff\xfe|\xfe\xff).*|[A-Za-z ]{,20}[\x80-\xff][0-9@-\xff ]*", re.S
)
_SAMPLE = 2**16


def encoding_of(data: bytes) -> str:
    """Judged by each word that isn't ASCII, once: a table's digits and repeats would mislead."""
    if data.isascii():
        return "utf-8"
    first = next(re.finditer(rb"[\x80-\xff]", data)).start()
    words = dict.fromkeys(_FOREIGN_WORDS.findall(data, max(first - 20, 0), first + _SAMPLE))
    found = chardet.detect(b" ".join(words), include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"


def to_utf8(name: str, data: bytes, encoding: str | None, notes: list[Note]) -> bytes:
    encoding = encoding or encoding_of(data)
    with _decoding(name, encoding):
        if encoding.startswith("utf-8"):
            _check_utf8(data)
        else:
            data = data.decode(encoding).encode()
    notes += decoding_notes(name, encoding)
    return data.removeprefix(b"\xef\xbb\xbf")


def start_of(name: str, data: bytes, encoding: str) -> str:
    """Text that may end in part of a character."""
    with _decoding(name, encoding):
        return codecs.getincrementaldecoder(encoding)().decode(data)


def decoding_notes(name: str, encoding: str) -> list[Note]:
    note = info("{file}: decoded as {encoding}.", file=name, encoding=encoding)
    return [] if encoding.startswith("utf-8") else [note]


@contextmanager
def _decoding(name: str, encoding: str) -> Iterator[None]:
    try:
        yield
    except (UnicodeError, LookupError) as error:
        cause = getattr(error, "reason", error)
        raise InputError(f"{name} isn't {encoding} text ({cause}). Name its --encoding.") from None


def _check_utf8(data: bytes) -> None:
    """In pieces, since one string of a whole table takes longer to make than the table."""
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    while text.read(_SAMPLE):
        pass
