"""Runs on the board during `panelctl flash`. device/deploy.py calls these functions.

Uploads go to a staging folder, and only renames make them live. The package passes through
/rhinopanel, which an import finds before /lib/rhinopanel, so at every instant the board has
exactly one whole version of it.
"""

import binascii
import hashlib
import os
import sys

STAGING = "/panel/staging"
LIVE = "/lib/rhinopanel"
PASSING = "/rhinopanel"
TRASH = "/panel/trash"
FORGOTTEN = ("crash.json", "proof.json")  # what the agent learnt of the last installation
FOLDER_FLAG = 0x4000

upload = None
buffer = memoryview(bytearray(1024))


def survey() -> dict:
    return {
        "version": sys.implementation.version[:3],
        "mpy": getattr(sys.implementation, "_mpy", 0),
        "build": getattr(sys.implementation, "_build", ""),
        "machine": os.uname().machine,
    }


def prepare() -> dict:
    """Clears up after an upload that was cut off, and returns the digests of what is there."""
    make_folders(STAGING)
    make_folders("/lib")
    remove(STAGING)
    settle_package()
    found = {}
    for path in walk(LIVE) + ["/main.py", "/panel/settings.json"]:
        if exists(path):
            found[path] = digest(path)
    for name in os.listdir("/panel"):
        if name.startswith("glyphs-"):
            found["/panel/" + name] = name  # named after its content, and slow to read
    return found


def free_bytes() -> int:
    figures = os.statvfs("/")
    return figures[0] * figures[3]


def begin(path: str) -> None:
    global upload
    make_folders((STAGING + path).rpartition("/")[0])
    upload = open(STAGING + path, "wb")


def add(encoded: bytes) -> None:
    upload.write(binascii.a2b_base64(encoded))


def end(path: str) -> str:
    upload.close()
    return digest(STAGING + path)


def keep(path: str) -> str:
    """Stages a file that has not changed, from the board's own copy."""
    begin(path)
    with open(path, "rb") as old:
        while size := old.readinto(buffer):
            upload.write(buffer[:size])
    return end(path)


def commit(glyphs: str) -> str | None:
    """Returns the new name of a main.py that had to make way."""
    promote("/panel/" + glyphs)
    if exists(STAGING + LIVE):
        os.rename(STAGING + LIVE, PASSING)
    promote("/panel/settings.json")
    saved = None
    if exists(STAGING + "/main.py") and exists("/main.py"):
        number = 1
        while exists(saved := "/main.saved-%d.py" % number):
            number += 1
        os.rename("/main.py", saved)
    promote("/main.py")
    settle_package()
    for name in os.listdir("/panel"):
        if name in FORGOTTEN or (name.startswith("glyphs-") and name != glyphs):
            os.remove("/panel/" + name)
    remove(STAGING)
    return saved


def promote(path: str) -> None:
    if exists(STAGING + path):
        os.rename(STAGING + path, path)


def settle_package() -> None:
    remove(TRASH)
    if exists(PASSING):
        if exists(LIVE):
            os.rename(LIVE, TRASH)
        os.rename(PASSING, LIVE)
        remove(TRASH)


def digest(path: str) -> str:
    state = hashlib.sha256()
    with open(path, "rb") as file:
        while size := file.readinto(buffer):
            state.update(buffer[:size])
    return binascii.hexlify(state.digest()).decode()


def exists(path: str) -> bool:
    try:
        os.stat(path)
    except OSError:
        return False
    return True


def is_folder(path: str) -> bool:
    return exists(path) and bool(os.stat(path)[0] & FOLDER_FLAG)


def walk(path: str) -> list[str]:
    if not is_folder(path):
        return [path]
    return [found for name in os.listdir(path) for found in walk(path + "/" + name)]


def make_folders(path: str) -> None:
    if path and not exists(path):
        make_folders(path.rpartition("/")[0])
        os.mkdir(path)


def remove(path: str) -> None:
    if is_folder(path):
        for name in os.listdir(path):
            remove(path + "/" + name)
        os.rmdir(path)
    elif exists(path):
        os.remove(path)
