"""The signed MQTT login."""

from binascii import a2b_base64, hexlify
from hashlib import sha256

from micropython import const

_APPLICATION_ID = const(12010126)
_NEVER_EXPIRES = "2147483647"  # as the vendor's own ESP32 SDK sends it, so login needs no clock
_BLOCK_SIZE = const(64)
_INNER_PAD = const(0x36)
_OUTER_PAD = const(0x5C)


def credentials(client_id: str, secret: str, connection_id: str) -> tuple[str, str]:
    """The user name and password. `secret` is in Base64."""
    user = "%s;%d;%s;%s" % (client_id, _APPLICATION_ID, connection_id, _NEVER_EXPIRES)
    return user, sign(user, secret)


def sign(user: str, secret: str) -> str:
    """HMAC-SHA256 (RFC 2104), written out because the stock firmware has no hmac module."""
    key = a2b_base64(secret)
    if len(key) > _BLOCK_SIZE:
        key = sha256(key).digest()
    key += bytes(_BLOCK_SIZE - len(key))
    digest = user.encode()
    for pad in (_INNER_PAD, _OUTER_PAD):
        digest = sha256(bytes(byte ^ pad for byte in key) + digest).digest()
    return hexlify(digest).decode() + ";hmacsha256"
