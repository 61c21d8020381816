"""The live page in a real headless Chromium, with a virtual board behind it."""

import asyncio
import io
import os
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from panelctl.cloud.platform import Platform
from panelctl.device.picture import theme_of
from panelctl.web.board import ShownBoard
from panelctl.web.server import serving
from support import eventually
from support.web_client import PATIENCE_SECONDS

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
OFFLINE_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
MARKUP = '<img src="x" onerror="alert(1)"><b>&amp;</b>'

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not chromium:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"needs a browser on the PATH, one of: {', '.join(BROWSERS)}")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=OFFLINE_FLAGS) as browser,
    ):
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test if its scripts raise or it asks for an outside address."""
    mishaps = []
    with browser.new_context(color_scheme="light") as context:

        def open_page(address):
            page = context.new_page()
            page.on("pageerror", lambda error: mishaps.append(error))
            page.on("request", lambda sent: sent.url.startswith(address) or mishaps.append(sent))
            page.goto(address)
            return page

        yield open_page
    assert not mishaps


@pytest.fixture
def page(visit, rig, virtual):
    with ShownBoard(rig.console, virtual) as board, serving(rig.platform, board) as address:
        page = visit(address)
        expect(page.locator("#state")).to_have_text("Ready")
        yield page


@pytest.fixture
def serial_page(visit, rig):
    """The same board, as `--port` would know it."""
    rig.console.wait_until_ready()
    with ShownBoard(rig.console) as board, serving(rig.platform, board) as address:
        yield visit(address)


@pytest.fixture
def lone_page(visit):
    with Platform() as platform, serving(platform) as address:
        page = visit(address)
        expect(page.locator("#picture-note")).to_contain_text("No board is attached")
        yield page


def ask(page, text):
    """Returns the conversation's log."""
    expect(page.get_by_role("button", name="Ask")).to_be_enabled()
    page.get_by_role("textbox").fill(text)
    page.keyboard.press("Enter")
    return page.get_by_role("log")


def looks(target):
    return theme_of(Image.open(io.BytesIO(target.screenshot())))


def wait_for_picture(page, theme):
    eventually(lambda: looks(page.locator("#picture")) == theme, PATIENCE_SECONDS)


def lines(page, method):
    return page.locator("#timeline li", has=page.locator(f"code:text-is('{method}')"))


def test_asking_for_dark_turns_the_picture_dark_and_not_the_page(page, platform):
    wait_for_picture(page, "light")
    log = ask(page, "Switch to the dark theme.")
    wait_for_picture(page, "dark")
    expect(log).to_contain_text("The screen is dark now.")
    for shown in (log.locator(".tool"), lines(page, "toolCallSubmit")):
        expect(shown.locator(".badge")).to_have_text(["succeeded", "proof: pixels"])
    assert looks(page) == "light"

    call = lines(page, "toolCallExecute")
    expect(call.locator("pre")).to_be_hidden()
    call.locator("summary").press("Enter")
    expect(call.locator("pre")).to_be_visible()
    expect(call.locator("pre")).to_contain_text('"executionToken": "(hidden)"')
    token = platform.wait_for("toolCallExecute", 0).message["data"]["executionToken"]
    assert token not in page.content()

    page.reload()
    expect(log.locator(".reply")).to_have_text("The screen is dark now.")


def test_the_apps_own_call_changes_the_page_and_not_the_panel(page, board):
    page.get_by_label("Through the board").press("ArrowRight")
    log = ask(page, "Switch to the dark theme.")
    expect(log).to_contain_text("The screen is dark now.")
    expect(lines(page, "toolCallSubmit").locator(".badge")).to_have_text(
        ["succeeded", "proof: computed style"]
    )
    assert looks(page) == "dark"
    assert looks(page.locator("#picture")) == "light"
    assert board.status()["tool_runs"] == 0


def test_a_cut_link_recovers(page):
    network = page.get_by_role("group", name="Network")
    network.get_by_label("Down").check()
    expect(page.locator("#state")).to_have_text("Connecting")
    log = ask(page, "Switch to the dark theme.")
    network.get_by_label("Healthy").check()
    expect(log).to_contain_text("The screen is dark now.")
    wait_for_picture(page, "dark")

    page.get_by_role("button", name="Cut once").click()
    expect(lines(page, "sessionEstablished")).to_have_count(3)
    expect(page.locator("#state")).to_have_text("Ready")


def test_a_stuck_panel_is_not_reported_as_a_success(page):
    panel = page.get_by_role("group", name="Panel")
    panel.get_by_label("Stuck").check()
    expect(panel).to_contain_text("ignores pixel writes")
    log = ask(page, "Switch to the dark theme.")
    expect(log.locator(".tool")).to_contain_text("unknown")
    expect(page.locator("#state")).to_have_text("Ready")

    panel.get_by_label("Healthy").check()
    expect(panel).to_contain_text("takes every write")
    page.get_by_role("button", name="Button 1").click()
    expect(log.locator(".tool").nth(1)).to_contain_text("succeeded")


def test_text_stays_text_and_either_endpoint_can_cancel(page, platform):
    class EchoesForever:
        async def respond(self, reply):
            reply.say(reply.question.text)
            await asyncio.Future()

    platform.policy.responder = EchoesForever()
    for endpoint in ("Through the board", "As an app"):
        page.get_by_label(endpoint).check()
        log = ask(page, MARKUP)
        expect(log.locator(".bubble")).to_have_text([MARKUP, MARKUP])
        page.keyboard.press("Escape")
        expect(log).to_contain_text("Cancelled.")
    expect(lines(page, "respCancel")).to_have_count(2)
    expect(lines(page, "inputSend").locator(".detail")).to_have_text([MARKUP, MARKUP])
    expect(page.locator("main b, main img:not(#picture)")).to_have_count(0)


def test_the_page_does_not_claim_colours_that_did_not_apply(lone_page):
    lone_page.evaluate("document.body.style.background = 'white'")
    log = ask(lone_page, "Switch to the dark theme.")
    expect(log.locator(".tool")).to_contain_text("unknown")
    expect(log).to_contain_text("I could not confirm that.")

    lone_page.set_viewport_size({"width": 340, "height": 700})
    assert lone_page.evaluate("document.documentElement.scrollWidth") == 340


def test_over_serial_the_picture_is_read_back_once_a_change(serial_page, rig):
    wait_for_picture(serial_page, "light")
    mark = rig.console.events.mark()
    ask(serial_page, "Switch to the dark theme.")
    wait_for_picture(serial_page, "dark")
    serial_page.wait_for_timeout(1000)
    assert [event["event"] for event in rig.console.events.since(mark)].count("screenshot") == 1
    expect(serial_page.get_by_label("Stuck")).to_be_disabled()


@pytest.mark.virtual(board="devkit-ssd1306")
def test_over_serial_an_unreadable_panel_says_so(serial_page):
    note = serial_page.locator("#picture-note")
    expect(note).to_contain_text("cannot be read: its proof is registers")
    expect(serial_page.locator("#picture")).to_be_hidden()
