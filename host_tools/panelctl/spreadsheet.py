"""CSV files that come from a spreadsheet, and that go to one."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from panelctl import paths, user_files
from panelctl.errors import PanelError

_MEGABYTES = 10
_SEPARATORS = "\t;,"  # the last is the likeliest to be in a cell
_SAMPLE_LINES = 50
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_NOT_TEXT = re.compile(
    rf"\s*[-=+@].*|[\t\r].*|\d[-\d.,/e]*|true|false|{_MONTH}-?\d+|\d+-?{_MONTH}[-\d]*",
    re.IGNORECASE | re.DOTALL,
)


def read(path: Path) -> dict[int, list[str]]:
    """The rows that are not empty, by line number, with their cells trimmed."""
    text = _decode(user_files.read_bytes(path, _MEGABYTES), path)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=_separator(text))
    rows = {}
    try:
        for row in reader:
            rows[reader.line_num] = [_as_typed(cell) for cell in row]
    except csv.Error as error:
        raise PanelError(f"{path}, line {reader.line_num}: {error}. Save it as CSV.") from None
    return {line: row for line, row in rows.items() if any(row)}


def write(path: Path, rows: Iterable[Sequence[str]]) -> None:
    """A cell that would not stay text gets an apostrophe in front."""
    text = io.StringIO()
    for row in rows:
        csv.writer(text).writerow("'" * bool(_NOT_TEXT.fullmatch(cell)) + cell for cell in row)
    # Without a byte-order mark, Excel takes UTF-8 for the system's own encoding.
    paths.write_atomically(path, text.getvalue().encode("utf-8-sig", "replace"))


def _separator(text: str) -> str:
    """The one that is on the most lines. A title has none, and a note may hold any."""
    lines = text.splitlines()[:_SAMPLE_LINES]
    return max(_SEPARATORS, key=lambda each: sum(each in line for line in lines))


def _as_typed(cell: str) -> str:
    return cell.strip().removeprefix("'")


def _decode(content: bytes, path: Path) -> str:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise PanelError(f"{path} is a workbook. Save it as CSV.")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:  # Excel's plain CSV. Headings and separators survive any code page
        return content.decode("gbk", "replace")
