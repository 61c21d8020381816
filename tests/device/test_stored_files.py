"""Any damage to a file that the agent writes is the same as its absence."""

import json

import pytest

from panelctl.testing.rig import virtual_rig
from panelctl.virtual.chip import ResetCause
from support import converse

pytestmark = pytest.mark.virtual

FILES = ("state", "proof", "crash", "learnt", "errand")
KEYS = ("format", "theme", "brightness", "proof", "count", "message", "wifi", "secrets", "name")
DAMAGE = {
    "no bytes": b"",
    "cut short": b'{"theme": "da',
    "empty object": b"{}",
    "a list": b'["dark"]',
    "lists inside": json.dumps({key: ["dark"] for key in KEYS}).encode(),
    "objects inside": json.dumps({key: {"ssid": 1, "P01/dev1": 1} for key in KEYS}).encode(),
    "words inside": json.dumps(dict.fromkeys(KEYS, "other")).encode(),
    "numbers inside": json.dumps(dict.fromkeys(KEYS, 1000)).encode(),
    "not UTF-8": b"\xff\xfe\x00" * 9,
    "not UTF-8 inside": b'{"theme": "\xff", "count": 3, "message": "\xff"}',
    "endless nesting": b"[" * 100_000,
    "endless text": b'{"theme": "' + b"x" * 150_000,
}
BROKEN_UPDATES = {
    "no data": {},
    "data of another type": {"data": 7},
    "data without its keys": {"data": {}},
    "a failure of another type": {"failure": 7},
    "a failure of other values": {"failure": [7, 7]},
}


def starts_as_new(files, **options):
    with virtual_rig(files=files, **options) as rig:
        board = rig.wait_for_session()
        status = board.status()
        assert (status["theme"], status["brightness"]) == ("light", 100)
        assert converse(board, "Go dark")["tool"]["status"] == "succeeded"
        assert not {"crash", "problem", "error"} & {each["event"] for each in board.events.since()}
        assert rig.virtual.resets == [ResetCause.POWER_ON]


@pytest.mark.slow
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_to_every_file_at_once_is_their_absence(damage):
    files = {f"panel/{name}.json": DAMAGE[damage] for name in FILES}
    starts_as_new(files, board="devkit-sh1106")  # its glyphs leave room for five endless files


@pytest.mark.slow
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_note_of_the_kept_release_leaves_the_flashed_one(damage):
    starts_as_new({"panel/releases/kept.json": DAMAGE[damage]})


@pytest.mark.slow
@pytest.mark.parametrize("flaw", BROKEN_UPDATES)
def test_the_note_of_an_update_that_is_not_whole_is_no_errand(flaw):
    note = {"format": 1, "name": "update", "token": "1", **BROKEN_UPDATES[flaw]}
    starts_as_new({"panel/errand.json": json.dumps(note).encode()})


@pytest.mark.virtual(files={"panel/state.json": b'{"format": 1, "theme": "dark"}'})
def test_state_of_format_1_opens(board):
    assert board.status()["theme"] == "dark"


def test_the_brightness_survives_a_power_cut(board, virtual):
    board.send("brightness 30")
    assert board.wait("brightness", "error")["percent"] == 30
    board.status()  # a later turn of the loop, so it has been saved
    virtual.cut_power()
    board.wait("boot")
    assert board.status()["brightness"] == 30
