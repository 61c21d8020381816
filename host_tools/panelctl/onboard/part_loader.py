"""The linker puts this into a board's base.mpy. It loads a part from parts.bin, for one use.

That file starts with each part's offset, in four bytes, and the parts are .mpy files. MicroPython
imports only from a file system, so this poses as one. A file for each part would take a block of
flash each, and four slow look-ups for each load.
"""

import gc
import sys

import vfs


class _Parts:
    def mount(self, *_: object) -> None:
        pass

    umount = mount

    def stat(self, path: str) -> tuple:
        if path != "/_part.mpy":
            raise OSError
        return (0x8000,) * 10  # a file

    def open(self, *_: object) -> object:
        return self.file


def _load(number: int) -> object:
    gc.collect()  # so that the part fills the gaps, and does not land among garbage
    parts, usual_path = _Parts(), sys.path[:]
    with open(__file__[: -len("base.mpy")] + "parts.bin", "rb") as parts.file:
        parts.file.seek(4 * number)
        parts.file.seek(int.from_bytes(parts.file.read(4), "little"))
        vfs.mount(parts, "/.parts")
        try:
            # With the usual path, each import of `time` or `json` would first search the flash.
            sys.path[:] = ("/.parts", ".frozen")
            return __import__("_part")
        finally:
            sys.path[:] = usual_path
            sys.modules.pop("_part", None)
            vfs.umount("/.parts")
