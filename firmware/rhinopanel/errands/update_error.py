"""How an update fails: the platform's negative steps."""

from micropython import const

DOWNLOAD_FAILED = const(-1)
NOT_GENUINE = const(-2)
WRITE_FAILED = const(-3)
UNSUITABLE = const(-4)


class UpdateError(Exception):
    """Its arguments are one of the steps above, and the reason."""
