"""A board that the page knows by its port alone."""

import io
import threading

import pytest
from PIL import Image
from playwright.sync_api import expect

from page import DARK, EchoesForever, ask, button, wait_for_picture
from panelctl.web.pictures import MemoryPicture
from support.web_client import PATIENCE_SECONDS

MIDDLE_GREY = 128


def screenshots(console, mark):
    return [event["event"] for event in console.events.since(mark)].count("screenshot")


@pytest.mark.slow
def test_the_picture_is_read_back_once_a_change(serial_page, rig):
    wait_for_picture(serial_page, "light")
    mark = rig.console.events.mark()
    ask(serial_page, DARK)
    wait_for_picture(serial_page, "dark")
    serial_page.wait_for_timeout(1000)
    assert screenshots(rig.console, mark) == 1
    expect(serial_page.get_by_label("Stuck")).to_be_disabled()


@pytest.mark.slow
def test_a_switch_in_the_middle_of_a_read_never_shows_half_a_frame(serial_page, rig, monkeypatch):
    wait_for_picture(serial_page, "light")
    frames, serve_png = [], MemoryPicture.png
    monkeypatch.setattr(
        MemoryPicture, "png", lambda self: frames.append(serve_png(self)) or frames[-1]
    )
    page_has_looked = threading.Event()

    def switch_back_in_mid_read(event):
        """Holds the port up, so that the board is still printing rows when the command comes."""
        if event["event"] == "screenshot":
            rig.console.events.listeners.remove(switch_back_in_mid_read)
            rig.console.send("theme light")
            page_has_looked.wait(PATIENCE_SECONDS)

    rig.console.events.listeners.append(switch_back_in_mid_read)
    mark = rig.console.events.mark()
    rig.console.send("theme dark")
    expect(serial_page.locator("#picture-mark")).to_have_text("Reading the panel")
    page_has_looked.set()
    wait_for_picture(serial_page, "light")

    names = [event["event"] for event in rig.console.events.since(mark)]
    first_read = names[names.index("screenshot") : len(names) - names[::-1].index("screenshot")]
    assert "pixels" in first_read[first_read.index("theme") :], "the switch fell outside the read"
    for frame in frames:
        image = Image.open(io.BytesIO(frame)).convert("L")
        darkest_of_the_margin, _ = image.crop((0, 0, 1, image.height)).getextrema()
        assert darkest_of_the_margin > MIDDLE_GREY
    assert screenshots(rig.console, mark) == 2


@pytest.mark.virtual(board="devkit-ssd1306")
def test_an_unreadable_panel_says_so(serial_page):
    note = serial_page.locator("#picture-note")
    expect(note).to_contain_text("cannot be read: its proof is registers")
    expect(serial_page.locator("#picture")).to_be_hidden()


@pytest.mark.slow
def test_an_unplugged_board_ends_its_turn_and_is_taken_back(serial_page, platform, virtual):
    page = serial_page
    wait_for_picture(page, "light")
    rules, platform.policy.responder = platform.policy.responder, EchoesForever()
    log = ask(page, "Hello")
    expect(log.locator(".reply")).to_have_text("Hello")
    platform.policy.responder = rules

    virtual.unplug()

    expect(log.locator(".problem")).to_have_text("Failed. The board was unplugged.")
    expect(page.locator("#state")).to_have_text("Unplugged")
    expect(page.locator("#picture-mark")).to_have_text("Out of date")
    ask(page, DARK)
    expect(page.locator(".refusal:visible")).to_contain_text("Plug the board in")
    button(page, "Button 1").click()
    expect(page.locator("#alert")).to_contain_text("Plug the board in")
    assert "Errno" not in page.locator("body").inner_text()

    virtual.plug_in()

    expect(page.locator("#state")).to_have_text("Busy")  # it kept its power, and so its reply
    expect(page.locator("#alert")).to_be_hidden()
    button(page, "Cancel").click()
    expect(page.locator("#state")).to_have_text("Ready")
    button(page, "Ask").click()
    wait_for_picture(page, "dark")
