"""The set-up page in a browser, at a phone's size."""

import pytest
from playwright.sync_api import expect

from support.browser import chromium
from support.phone import Phone, invitation
from support.releases import BOARD

STUDY = "书房".encode("gbk")
MARKUP = "<img src=x onerror=alert(1)>"
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}


@pytest.mark.slow
@pytest.mark.virtual(board=BOARD, config={"wifi": None}, speed=4)
def test_a_person_picks_a_network_is_told_of_a_wrong_password_and_connects(rig, virtual):
    virtual.radio.networks = {STUDY: "right-one", MARKUP.encode(): "", b"W" * 32: "another"}
    invitation(rig.console)
    with chromium() as browser:
        page = browser.new_page(locale="zh-CN", **PHONE)
        errors = []
        page.on("pageerror", errors.append)
        page.goto("http://{}:{}/".format(*Phone(virtual).address(80)))
        expect(page.locator("#list button")).to_have_text(["书房", MARKUP, "W" * 32])
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360

        page.get_by_role("button", name="书房").tap()
        page.get_by_label("密码").fill("wrong-one")
        page.get_by_role("button", name="连接").tap()
        expect(page.get_by_role("status")).to_have_text("密码错误。")

        page.get_by_role("button", name="English").tap()
        expect(page.get_by_role("status")).to_have_text("The password is wrong.")
        page.get_by_label("Password").fill("right-one")
        page.get_by_role("button", name="Connect").tap()
        expect(page.get_by_role("status")).to_contain_text("Connected")
        assert not errors
    rig.console.wait_until_ready()
