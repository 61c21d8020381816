import time

import pytest
from PIL import ImageChops

from panelctl.device import boards, picture
from support import each_board, eventually, open_reply

pytestmark = pytest.mark.virtual

FACES = "😶🙂😊😆😂😔😠😭😍😳😲😱🤔😉😎😌🤤😘😏😴😜🙄"


def after(virtual, change):
    """The glass once a change has been drawn."""
    before = virtual.glass()
    change()
    eventually(lambda: ImageChops.difference(before, virtual.glass()).getbbox())
    return settled(virtual)


def settled(virtual):
    def is_quiet():
        sent = virtual.panel.bus_bytes
        time.sleep(0.12)
        return virtual.panel.bus_bytes == sent

    eventually(is_quiet)
    return virtual.glass()


@each_board("cyd", "devkit-st7735", "devkit-ssd1306", "devkit-sh1106")
def test_a_switch_with_a_screen_full_of_chinese_sends_one_frame(board, platform, virtual, name):
    description = boards.load(name)
    frame = description.panel.width * description.panel.height * (1 / 8 if description.i2c else 2)
    reply = open_reply(board, platform)
    after(virtual, lambda: reply.emit("respTextDone", contentIndex=0, text="犀牛" * 170))
    costs = []
    for theme in ("dark", "light"):  # the panel's routine check may fall into one of them
        sent = virtual.panel.bus_bytes
        assert reply.execute(theme)["status"] == "succeeded"
        settled(virtual)
        costs.append(virtual.panel.bus_bytes - sent)
    assert frame <= min(costs) <= 1.05 * frame


def test_a_delta_redraws_only_the_row_that_it_changes(board, platform, virtual):
    reply = open_reply(board, platform)
    before = after(virtual, lambda: reply.emit("respTextDelta", contentIndex=0, delta="犀" * 25))
    virtual.panel.controller.rows_written.clear()
    glass = after(virtual, lambda: reply.emit("respTextDelta", contentIndex=0, delta="牛"))
    _, top, _, bottom = ImageChops.difference(before, glass).getbbox()
    written = virtual.panel.controller.rows_written
    assert len(written) == 20
    assert set(range(top, bottom)) <= written


def test_each_of_the_22_faces_looks_different_and_any_other_emoji_is_dropped(
    board, platform, virtual
):
    reply = open_reply(board, platform)
    settled(virtual)
    pictures = {
        after(
            virtual, lambda face=face: reply.emit("respEmotion", emoji=face, emotion="odd")
        ).tobytes()
        for face in FACES
    }
    assert len(pictures) == 22
    for emoji in ("🦏", "😊😊", "ab😊"):
        reply.emit("respEmotion", emoji=emoji, emotion="happy")
        assert board.wait("dropped")["reason"] == "unknownEmoji"


def test_missing_glyphs_show_one_and_the_same_box(board, platform, virtual):
    def show(letter):
        reply = open_reply(board, platform)
        settled(virtual)
        glass = after(virtual, lambda: reply.emit("respTextDone", contentIndex=0, text=letter))
        reply.finish()
        board.wait("reply")
        return glass.tobytes()

    assert show("한") == show("\U00020000") != show("齄")


@pytest.mark.parametrize(
    ("method", "data"),
    [
        (
            "respMedia",
            {"contentIndex": 0, "mediaType": "image", "contentRef": "r", "mimeType": "image/png"},
        ),
        ("toolCallStart", {"toolCallId": "t", "name": "a" * 128, "arguments": {}}),
    ],
)
def test_media_and_running_tools_get_the_bottom_line(board, platform, virtual, method, data):
    reply = open_reply(board, platform)
    before = settled(virtual)
    _, top, _, _ = ImageChops.difference(
        before, after(virtual, lambda: reply.emit(method, **data))
    ).getbbox()
    assert top > 210


def test_a_button_in_a_session_that_takes_no_text_is_an_error_and_no_crash(rig, platform, virtual):
    create = platform.device.sessions.create

    def create_with_no_modality(params):
        answer = create(params)
        answer.data["selected"]["inputModalities"] = [None]
        return answer

    rig.console.wait_until_ready()
    platform.device.sessions.create = create_with_no_modality
    rig.console.skip_to_now()
    rig.console.send("end")
    rig.console.wait("state", state="ready")
    virtual.press()
    assert rig.console.wait("error", "crash")["event"] == "error"


def test_a_button_asks_for_the_other_theme(board, virtual):
    for theme in ("dark", "light"):
        virtual.press()
        board.wait("reply", status="completed")
        assert picture.theme_of(virtual.glass()) == theme


@pytest.mark.virtual(board="m5-core", config={"agent": {"prompts": ["One", "二 {other}"]}})
def test_each_button_has_its_prompt_and_a_press_during_a_reply_cancels_it(board, platform, virtual):
    assert platform.script(lambda: virtual.press(2)).question.text == "二 dark"
    virtual.press(1)
    assert board.wait("reply")["status"] == "cancelled"
