"""Reads the files that users name. One that is far too large is refused before it is parsed."""

from pathlib import Path

from panelctl.errors import PanelError

MEGABYTE = 1 << 20


def read_bytes(path: Path, megabytes: int = 1) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(megabytes * MEGABYTE + 1)  # a pipe or a device has no size to ask
    except OSError as error:
        raise PanelError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > megabytes * MEGABYTE:
        raise PanelError(
            f"{path} is too large: the limit is {megabytes} MB. Check that it is the right file."
        )
    return content


def read_text(path: Path, megabytes: int = 1) -> str:
    """Without a byte-order mark, and with plain line feeds."""
    try:
        text = read_bytes(path, megabytes).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise PanelError(f"{path} is not UTF-8. Save it again as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
