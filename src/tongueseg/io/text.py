"""Reading the labelling tools' text files, with errors that name the file and the cause."""

import csv
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml

from tongueseg.errors import DataError
from tongueseg.geometry import Size
from tongueseg.io.photo.decoding import check_size

MAX_FILE_BYTES = 1_000_000_000
ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


@contextmanager
def explaining(source: object) -> Iterator[None]:
    """Turn whatever a malformed file makes a reader raise into a `DataError`."""
    try:
        yield
    except UnicodeError as error:
        raise DataError(
            f"{source}: it is not text in a known encoding: save it as UTF-8"
        ) from error
    except json.JSONDecodeError as error:
        raise DataError(f"{source}: it is not valid JSON: {error}") from error
    except ElementTree.ParseError as error:
        raise DataError(f"{source}: it is not valid XML: {error}") from error
    except yaml.YAMLError as error:
        raise DataError(
            f"{source}: it is not valid YAML: {' '.join(str(error).split())}"
        ) from error
    except OSError as error:
        raise DataError(f"{source}: cannot read the file: {error.strerror}") from error
    except KeyError as error:
        raise DataError(f"{source}: the field {error} is missing") from error
    except (ValueError, OverflowError, csv.Error) as error:
        raise DataError(f"{source}: {error}") from error
    except (TypeError, LookupError, AttributeError, RecursionError) as error:
        raise DataError(f"{source}: a field has the wrong form ({error})") from error


def read_bytes(path: Path) -> bytes:
    """A file's content, if it is within the limit."""
    if not path.is_file():
        raise ValueError("it is not a file")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"the file is over the limit of {MAX_FILE_BYTES / 1e9:.0f} GB")
    return path.read_bytes()


def read_text(path: Path) -> str:
    """A text file in any of `ENCODINGS`. Every reader gets its text from here."""
    import charset_normalizer  # slow to load, and most runs read no text

    # JSON's English keys and its punctuation would otherwise outvote a Chinese class name.
    match = charset_normalizer.from_bytes(
        read_bytes(path), steps=1, cp_isolation=ENCODINGS, language_threshold=1
    ).best()
    if match is None:
        raise UnicodeError
    return str(match)


def read_json(path: Path) -> Any:
    """A JSON file's content."""
    return json.loads(read_text(path))


def read_lines(path: Path) -> list[str]:
    """The lines that are neither blank nor comments, stripped."""
    lines = map(str.strip, read_text(path).splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def size_of(width: Any, height: Any) -> Size | None:
    """From numbers or numerals; None if the file leaves them out."""
    size = int(float(width or 0)), int(float(height or 0))
    if min(size) <= 0:
        return None
    check_size(*size)
    return size


def to_json(content: object) -> bytes:
    """ASCII, since many tools open JSON in the system's code page."""
    return json.dumps(content, separators=(",", ":")).encode() + b"\n"


def json_array(items: Iterable[object]) -> Iterator[bytes]:
    """Piece by piece, so that a long one is never in memory."""
    yield b"["
    for number, item in enumerate(items):
        yield b"," + to_json(item) if number else to_json(item)
    yield b"]\n"
