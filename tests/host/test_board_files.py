import json
import re

import pytest

from panelctl import paths
from panelctl.device import boards, glyphs
from panelctl.errors import PanelError
from support import ROOT, panelctl


@pytest.fixture
def extend(tmp_path):
    def extend(base, text):
        path = tmp_path / "mine.toml"
        path.write_text(f'extends = "{base}"\n{text}\n')
        return boards.load(str(path))

    return extend


def test_boards_lists_thirteen():
    listed = {row["name"]: row for row in json.loads(panelctl("boards", "--json").stdout)}
    assert len(listed) == 13
    assert {key: listed["t-display"][key] for key in ("width", "height", "proof")} == {
        "width": 240,
        "height": 135,
        "proof": "pixels",
    }
    assert all(name in panelctl("boards").stdout for name in ("cyd-st7789", "waveshare-s3-lcd-128"))


@pytest.mark.parametrize("name", boards.names())
def test_the_table_in_the_docs_agrees_with_the_file(name):
    board = boards.load(name)
    (row,) = re.findall(rf"^\| `{name}` \|.*", (ROOT / "docs" / "boards.md").read_text(), re.M)
    facts = [
        f"{board.panel.width}x{board.panel.height}",
        f"| {board.proof} |",
        f"{board.firmware} |",
    ]
    assert [fact for fact in facts + board.unconfirmed if fact not in row] == []
    assert board.sources


def test_an_own_file_changes_only_what_it_names(extend):
    board = extend("waveshare-s3-lcd-128", "[panel]\nreset = 14\nbacklight = 2")
    assert (board.name, board.panel.reset, board.panel.backlight, board.panel.width) == (
        "mine",
        14,
        2,
        240,
    )
    assert extend("t-display", '[panel]\nreset = "none"').panel.reset is None


def test_a_file_as_people_save_or_type_it_gives_the_same(tmp_path):
    text = (paths.BOARDS / "cyd.toml").read_text()
    for old, new in {
        "\n": " \r\n",
        '"ili9341"': '" ILI9341"',
        "sck = 14": 'SCK = "14"',
        "mhz = 40": 'mhz = "40"',
        '"bgr"': '"BGR"',
    }.items():
        text = text.replace(old, new)
    (tmp_path / "cyd.toml").write_bytes(b"\xef\xbb\xbf" + text.encode())
    assert (
        boards.load(str(tmp_path / "cyd.toml")).for_firmware() == boards.load(" CYD").for_firmware()
    )


@pytest.mark.parametrize(
    ("base", "text", "advice"),
    [
        ("cyd", "[spi]\ndc = 15", "pin 15 is used twice; spi.cs has it already"),
        ("cyd", "[panel]\nbacklight = 35", "input only"),
        ("cyd", "[panel]\nbacklight = 7", "the flash chip"),
        ("cyd", "[panel]\nbacklight = 44", "has no pin 44"),
        ("t-display", "[spi]\nmhz = 40", "would crash a classic ESP32"),
        ("m5-core", "[spi]\nid = 1", "would crash a classic ESP32"),
        ("t-display", 'firmware = "ESP32_GENERIC-SPIRAM"', "pin 16 belongs to PSRAM"),
        ("m5-cardputer", 'firmware = "ESP32_GENERIC"', "takes ESP32_GENERIC_S3"),
        ("waveshare-c6-lcd-147", "[spi]\nid = 2", "has bus 1"),
        ("cyd", "[panel]\nbacklite = 4", "Did you mean backlight?"),
        ("cyd", "backlight = 4", "Move it under [panel]"),
        ("cyd", "[panel]\nswap_axes = false", "does not fit"),
        ("cyd", '[panel]\ncontroller = "ssd1306"', "needs an [i2c] table"),
        ("cyd", '[panel]\ncontroller = "ili9486"', "ili9341"),
        ("cyd", '[panel]\nsetup = "C0 1"', "hexadecimal"),
        ("t-display", '[spi]\nread = "miso"', "needs a miso pin"),
        ("cid", "", "Did you mean cyd?"),
        ("mine.toml", "", "extends itself"),
    ],
)
def test_a_mistake_is_named_with_its_fix(extend, base, text, advice):
    with pytest.raises(PanelError, match=re.escape(advice)):
        extend(base, text)


def test_the_clock_is_one_that_the_chip_can_make():
    assert boards.load("t-display").for_firmware()["spi"]["hz"] == 26_666_666


@pytest.mark.parametrize("name", ["cyd", "heltec-v3"])
def test_the_glyph_pack_holds_all_of_gb2312_in_under_600_kb(name):
    pack = glyphs.pack_for(boards.load(name))
    assert len(pack) < 600_000
    assert len(glyphs.gb2312()) == 7445

    def is_indexed(code):
        entry = 6 + 256 + code // 16 * 4
        return code < 256 or int.from_bytes(pack[entry + 2 : entry + 4], "little") >> code % 16 & 1

    assert [letter for letter in glyphs.gb2312() if not is_indexed(ord(letter))] == []
    assert not is_indexed(ord("한"))


def test_a_file_that_is_no_font_is_named(tmp_path):
    (tmp_path / "font.ttf").write_text("no font")
    with pytest.raises(PanelError, match="TTF or OTF"):
        glyphs.pack_for(boards.load("cyd"), tmp_path / "font.ttf")
