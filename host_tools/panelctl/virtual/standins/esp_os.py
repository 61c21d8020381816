"""`os`, with the `uname` that the unix port lacks."""

import sys
from collections import namedtuple
from os import *  # noqa: F403

_Uname = namedtuple("uname_result", "sysname nodename release version machine")


def uname() -> _Uname:
    release = "%d.%d.%d" % sys.implementation.version[:3]
    return _Uname("esp32", "esp32", release, release, "Virtual board with " + sys.argv[5].upper())
