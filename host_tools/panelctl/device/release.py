"""A release: the firmware for one board, in one signed file. docs/life.md has the format."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from panelctl.errors import PanelError

PROGRAM = "main.py"  # the product's, beside the package's files
_MAGIC = b"RPR1"
_LENGTH_BYTES = 4
_VERSION = r"[A-Za-z0-9][A-Za-z0-9._+-]{0,31}"


@dataclass(frozen=True)
class Release:
    version: str
    board: str
    architecture: str


def check_version(version: str) -> str:
    version = version.strip()
    if not re.fullmatch(_VERSION, version):
        raise PanelError("A version is 1 to 32 of A-Z a-z 0-9 . _ + -, such as 1.2.0.")
    return version


def pack(release: Release, files: Mapping[str, bytes], key: rsa.RSAPrivateKey) -> bytes:
    sizes = [[name, len(content)] for name, content in files.items()]
    manifest = json.dumps({**asdict(release), "files": sizes}, ensure_ascii=False).encode()
    signed = b"".join([_MAGIC, len(manifest).to_bytes(_LENGTH_BYTES), manifest, *files.values()])
    return signed + key.sign(signed, padding.PKCS1v15(), hashes.SHA256())


def describe(content: bytes) -> Release:
    """What a file says that it is. Only a board checks the signature."""
    start = len(_MAGIC) + _LENGTH_BYTES
    end = start + int.from_bytes(content[len(_MAGIC) : start])
    try:
        if content.startswith(_MAGIC):
            manifest = json.loads(content[start:end])
            return Release(*(str(manifest[key]) for key in ("version", "board", "architecture")))
    except (ValueError, KeyError, TypeError):
        pass
    raise PanelError("That file is not a release. Make one with: panelctl release")
