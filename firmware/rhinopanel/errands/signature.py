"""Checks an RSA signature: PKCS #1 v1.5 with SHA-256, as in RFC 8017, section 8.2.2.

The block that a true signature opens to is built here and compared whole. Nothing in the
signature is parsed, so none of the known forgeries against lenient parsers applies.
"""

from micropython import const

_EXPONENT = const(65_537)
_SHA256_PREFIX = b"\x30\x31\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x01\x05\x00\x04\x20"


def size_for(modulus_hex: str) -> int:
    """How many bytes a signature by this key has."""
    return (len(modulus_hex) + 1) // 2


def is_valid(signature: bytes, digest: bytes, modulus_hex: str) -> bool:
    size, modulus = size_for(modulus_hex), int(modulus_hex, 16)
    number = int.from_bytes(signature, "big")
    if len(signature) != size or number >= modulus:
        return False
    ending = b"\x00" + _SHA256_PREFIX + digest
    block = b"\x00\x01" + b"\xff" * (size - 2 - len(ending)) + ending
    return pow(number, _EXPONENT, modulus) == int.from_bytes(block, "big")
