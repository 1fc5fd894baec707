"""Reading the text and JSON files that users bring, within stated limits."""

import json
import locale
import logging
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from promview.errors import PromviewError

MEGABYTE = 1_000_000
LARGEST_DOCUMENT = 100 * MEGABYTE
# What Excel and Notepad write. Among all encodings, a table's few accents are often misread.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# What other scripts turn into when read as Windows-1252, and no Western language writes.
_GARBLED = re.compile(
    r"[À-ÿ]{4}|\b[À-ÿ]{3}\b|[¢£¤¥¦¨¬¯³¶¸¹¼¾ƒˆ˜][^\W\d]|[a-z][¿Ÿ][a-z]|[ÂÃ][¡-¿]"  # noqa: RUF001
    r"|[¡-ª¬-º¼-ÿŠŒŽ][¢-¨ª¬®-±¶¸-º¼-¿ƒ†‡ˆ‰˜]|[¢-¨ª¬®-³¶¸-º¼-¾][À-ÖØ-ÿ]"  # noqa: RUF001
)
_tell = ContextVar[Callable[[str], None]]("tell", default=logging.getLogger(__name__).warning)


def read_bytes(path: Path, limit: int = LARGEST_DOCUMENT) -> bytes:
    try:
        # Also keeps a pipe or a device from being read without end.
        if not path.is_file():
            raise PromviewError(f"There is no file {path.name}.")
        check_size(path.name, path.stat().st_size, limit)
        return path.read_bytes()
    except OSError as error:
        raise PromviewError(f"Cannot read {path.name}: {error.strerror}.") from error


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise PromviewError(
            f"{name} is too large: it holds {size / MEGABYTE:,.0f} MB, "
            f"and the limit is {limit / MEGABYTE:,.0f} MB."
        )


def read_text(path: Path, limit: int = LARGEST_DOCUMENT) -> str:
    import chardet

    content, known = read_bytes(path, limit), (*_ENCODINGS, locale.getencoding())
    found = chardet.detect(content, max_bytes=limit, include_encodings=known)["encoding"] or "utf-8"
    advice = "again with the encoding UTF-8 (in a spreadsheet: as “CSV UTF-8” or as .xlsx)."
    try:
        text = content.decode(found)
    except UnicodeDecodeError as error:
        raise PromviewError(
            f"{path.name} is not text that can be read. Save it {advice}"
        ) from error
    if not (found.lower().startswith("utf") or text.isascii()):
        # Such a file does not say what its letters are, and a few names are too little to tell by.
        garbled = _GARBLED.search(text) if "1252" in found else None
        first = garbled or re.search(r"[^\x00-\x7f]", text)
        word = _word_at(text, first.start() if first else 0)
        if garbled:
            raise PromviewError(
                f"{path.name} is in an encoding that would garble its names, as in “{word}”. "
                f"Save it {advice}"
            )
        _tell.get()(f"{path.name} was read as {found}. If “{word}” is misspelt, save it {advice}")
    return text


@contextmanager
def guesses() -> Iterator[list[str]]:
    """Collects what `read_text` says of encodings on this thread, which is otherwise logged."""
    notes: list[str] = []
    token = _tell.set(notes.append)
    try:
        yield notes
    finally:
        _tell.reset(token)


def _word_at(text: str, place: int) -> str:
    before, after = text[max(place - 20, 0) : place], text[place : place + 20]
    return re.split(r'[\s,;"<>]', before)[-1] + re.split(r'[\s,;"<>]', after)[0]


def read_json(path: Path, limit: int = LARGEST_DOCUMENT) -> Any:
    try:
        return json.loads(read_text(path, limit))
    except RecursionError as error:
        raise PromviewError(f"{path.name} is nested too deeply to be read.") from error
    except ValueError as error:
        raise PromviewError(f"{path.name} is not valid JSON: {error}.") from error


def folded(text: str) -> str:
    """A name without the differences that typing makes: case, width, spacing, accents' coding."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def one_line(text: str) -> str:
    """Text without control characters, line breaks or spare spaces."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())
