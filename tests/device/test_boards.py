"""Every board against its glass, which is modelled from how the kit is built."""

import time
from dataclasses import replace

import pytest
from PIL import Image, ImageChops

from panelctl.device import boards, picture
from panelctl.device.repl import Repl
from panelctl.errors import PanelError
from panelctl.testing.rig import virtual_rig
from panelctl.virtual.kits import KITS
from support import converse, each_board, eventually, open_reply

pytestmark = pytest.mark.virtual

HEADER, PAPER = (0x1F, 0x2B, 0x3D), (0x10, 0x14, 0x1C)  # of the dark theme; both lean to blue
TOLERANCE = 8  # five bits a channel


def is_near(colour, wanted):
    return all(abs(a - b) <= TOLERANCE for a, b in zip(colour, wanted, strict=True))


def shows_dark_theme_upright(glass, description):
    """Checks the colour at every edge, and that the header's text is on its left."""
    width, height = glass.size
    if (width, height) != (description.panel.width, description.panel.height):
        return False
    header, paper = ((222, 236, 255), (0, 0, 0)) if description.i2c else (HEADER, PAPER)
    if description.panel.round:
        edges = {(width // 2, 1): header, (width // 2, height - 2): paper, (1, height // 2): paper}
        start, end = glass.crop((80, 20, 96, 42)), glass.crop((144, 20, 160, 42))
        # The line is centred, and starts with a filled dot.
        leads_left = max(start.convert("L").histogram()[200:]) > max(
            end.convert("L").histogram()[200:]
        )
    else:
        edges = {
            (0, 0): header,
            (width - 1, 0): header,
            (0, height - 1): paper,
            (width - 1, height - 1): paper,
        }
        left, right = glass.crop((0, 0, width // 2, 12)), glass.crop((width // 2, 0, width, 12))
        leads_left = len(left.getcolors()) > 1 and len(right.getcolors()) == 1
    return leads_left and all(is_near(glass.getpixel(at), colour) for at, colour in edges.items())


def go_dark(console):
    console.wait_until_ready()
    console.send("theme dark")
    return console.wait("theme")["status"]


@each_board(*boards.names())
def test_a_board_shows_true_colours_the_right_way_up_and_reports_the_truth(
    board, platform, virtual, name
):
    description = boards.load(name)
    status = board.status()
    assert (status["proof"], status["panel_problem"]) == (description.proof, None)
    assert go_dark(board) == "succeeded"
    assert shows_dark_theme_upright(virtual.glass(), description)

    reply = open_reply(board, platform)
    virtual.set_fault("brownout")
    assert reply.execute("light")["status"] == "succeeded"
    assert picture.theme_of(virtual.glass()) == "light"
    for fault in ("stuck", "unplugged") if description.proof == "pixels" else ("unplugged",):
        virtual.set_fault(fault)
        for theme in ("dark", "light"):  # the panel holds the second already
            assert reply.execute(theme)["status"] != "succeeded"
    virtual.set_fault("none")
    assert reply.execute("dark")["status"] == "succeeded"
    assert picture.theme_of(virtual.glass()) == "dark"
    assert virtual.panel.complaints == []


@pytest.mark.parametrize(
    ("base", "mistake"),
    [
        ("cyd", '[panel]\ncolor_order = "rgb"'),
        ("cyd", "[panel]\ninvert = true"),
        ("cyd", "[panel]\nmirror_x = true"),
        ("cyd", "[panel]\nmirror_y = true"),
        ("cyd", "[panel]\nbacklight = 22"),
        ("cyd", "[spi]\ndc = 4"),
        ("t-display", "[panel]\noffset = [40, 52]"),
        ("m5-stickc-plus2", "[hold]\nhigh = []"),
        ("s3-box-3", "[panel]\nreset_active_high = false"),
        ("waveshare-s3-lcd-128", "[panel]\nmirror_x = false"),
        ("devkit-sh1106", "[panel]\noffset = [0, 0]\nmirror_x = false"),
    ],
)
def test_a_wrong_board_file_gives_a_wrong_picture(tmp_path, base, mistake):
    path = tmp_path / "wrong.toml"
    path.write_text(f'extends = "{base}"\n{mistake}\n')
    with virtual_rig(str(path)) as rig:
        go_dark(rig.console)
        assert not shows_dark_theme_upright(rig.virtual.glass(), boards.load(base))


@pytest.mark.parametrize(
    ("name", "differences", "proof"),
    [
        ("t-display", {"read_dummy_bits": 16}, "pixels"),
        ("t-display", {"read_dummy_bits": 9, "reads_blue_first": True}, "pixels"),
        ("t-display", {"read_dummy_bits": 17, "reads_only_in_18_bits": True}, "pixels"),
        ("t-display", {"read_dummy_bits": 3}, "registers"),
        ("t-display", {"readable": False}, "none"),
        ("cyd", {"readable": False}, "none"),
        ("m5-core", {"ips": False}, "pixels"),
        ("devkit-sh1106", {"readable": False}, "ack"),
    ],
)
def test_the_self_test_finds_the_best_proof_of_a_panel_that_differs(name, differences, proof):
    with virtual_rig(name, kit=replace(KITS[name], **differences), accept_proof=proof) as rig:
        assert go_dark(rig.console) == "succeeded"
        assert rig.console.status()["proof"] == proof
        assert shows_dark_theme_upright(rig.virtual.glass(), boards.load(name))


@pytest.mark.virtual(
    kit=replace(KITS["cyd"], readable=False), config={"agent": {"require_proof": "pixels"}}
)
def test_a_config_that_demands_proof_gets_unknown_without_it(board):
    assert converse(board, "Go dark")["tool"]["status"] == "unknown"


@each_board("heltec-v3")
def test_a_failure_before_anything_changed_is_failed(board, platform, virtual, name):
    reply = open_reply(board, platform)
    virtual.set_fault("unplugged")
    submit = reply.execute("dark")
    assert (submit["status"], submit["result"]) == ("failed", {"reason": "executionFailed"})
    assert board.status()["theme"] == "light"


@pytest.mark.parametrize(("flashed", "fitted"), [("cyd", "cyd-st7789"), ("cyd-st7789", "cyd")])
def test_a_cyd_with_the_other_controller_is_named_before_any_vendor_command(flashed, fitted):
    with virtual_rig(flashed, kit=KITS[fitted]) as rig:
        problem = rig.console.status()["panel_problem"]
        assert f"is {KITS[fitted].controller.upper()}" in problem
        assert problem.endswith(f"--board {fitted}.")
        assert max(rig.virtual.panel.controller.registers) < 0x60


@pytest.mark.virtual(speed=5)
def test_a_controller_that_resets_while_idle_is_revived(board, virtual):
    virtual.set_fault("brownout")
    assert picture.theme_of(virtual.glass()) is None
    eventually(lambda: picture.theme_of(virtual.glass()) == "light")


@pytest.mark.virtual(speed=5)
def test_a_panel_that_is_plugged_in_again_catches_up(board, virtual):
    virtual.set_fault("unplugged")
    assert converse(board, "Go dark")["tool"]["status"] == "unknown"
    time.sleep(0.2)
    stale = virtual.glass()
    virtual.set_fault("none")
    eventually(lambda: ImageChops.difference(stale, virtual.glass()).getbbox())
    assert picture.theme_of(virtual.glass()) == board.status()["theme"] == "light"


@each_board("cyd", "m5-cardputer", "devkit-sh1106")
def test_a_screenshot_equals_the_glass(board, virtual, name):
    converse(board, "请切换到深色主题")
    shot, glass = picture.screenshot(board), virtual.glass()
    if boards.load(name).i2c:
        shot, glass = (image.convert("1", dither=Image.Dither.NONE) for image in (shot, glass))
    assert ImageChops.difference(shot, glass).getbbox() is None


@each_board("t-display")
def test_the_panel_works_after_a_soft_reset(board, virtual, name):
    with board.released(), Repl(board.port) as repl:
        repl.start("import main")
    assert go_dark(board) == "succeeded"
    assert shows_dark_theme_upright(virtual.glass(), boards.load(name))


@pytest.mark.parametrize("fault", ["stuck", "unplugged"])
def test_a_panel_that_breaks_is_no_success_after_a_restart_either(board, virtual, rig, fault):
    virtual.set_fault(fault)
    rig.restart()
    assert "fell from pixels" in board.status()["panel_problem"]
    assert converse(board, "Go dark")["tool"]["status"] == "unknown"


def test_an_oled_that_is_plugged_in_after_boot_is_set_up():
    with virtual_rig(
        "devkit-ssd1306", accept_proof="none", files={"boot.py": b"import time; time.sleep(1)"}
    ) as rig:
        rig.virtual.set_fault("unplugged")
        assert "No display answers" in rig.console.wait("problem")["message"]
        rig.virtual.set_fault("none")
        assert go_dark(rig.console) == "succeeded"
        assert picture.theme_of(rig.virtual.glass()) == "dark"


def test_a_dead_panel_gives_no_screenshot(board, virtual):
    virtual.set_fault("unplugged")
    with pytest.raises(PanelError, match="dead line"):
        picture.screenshot(board)
