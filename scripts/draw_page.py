"""Redraws docs/images/page.png: the live page, after two questions to a virtual board."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from panelctl.testing.rig import virtual_rig
from panelctl.web.board import ShownBoard
from panelctl.web.server import serving

IMAGE = Path(__file__).parents[1] / "docs" / "images" / "page.png"
QUESTIONS = ("What can you do?", "Switch to the dark theme, please.")
WINDOW = {"width": 1360, "height": 720}
LAST_ROWS_MILLISECONDS = 1_000
OFFLINE_FLAGS = ("--disable-background-networking", "--disable-component-update", "--no-pings")

chromium = shutil.which("chromium") or sys.exit("Install Chromium, as chromium on the PATH.")
with (
    virtual_rig() as rig,
    ShownBoard(rig.console, rig.virtual) as board,
    serving(rig.platform, board) as address,
    sync_playwright() as playwright,
):
    browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE_FLAGS)
    page = browser.new_page(viewport=WINDOW, color_scheme="light")
    page.goto(address)
    for number, question in enumerate(QUESTIONS, 1):
        expect(page.locator("#state")).to_have_text("Ready")
        page.get_by_role("textbox").fill(question)
        page.keyboard.press("Enter")
        expect(page.locator("#board-chat .reply")).to_have_count(number)
        page.wait_for_timeout(LAST_ROWS_MILLISECONDS)
    expect(page.locator("#board-chat .tool")).to_contain_text("succeeded")
    page.get_by_role("textbox").blur()
    page.screenshot(path=IMAGE)
print(f"Wrote {IMAGE}")
