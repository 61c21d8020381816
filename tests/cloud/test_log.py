"""The lines of the log."""

import json

import pytest

from panelctl import terminal
from panelctl.cli import serve_log
from panelctl.cloud.exchange import LINE_WIDTH, Entry
from panelctl.cloud.platform import Platform


def line_of(**message):
    return Entry("P01&dev1", "up", "message", json.dumps(message).encode()).describe()


def test_a_long_line_keeps_its_keys_and_its_outcome():
    line = line_of(method="m", params={"text": "a" * 60_000, "status": "failed", "why": "b" * 99})
    assert len(line) <= LINE_WIDTH
    assert line.endswith(f'a", "status": "failed", "why": "{"b" * 99}"}}')


def test_an_action_is_shown_with_its_name_and_its_words():
    reply = {"method": "actionReply", "msgToken": "1", "actionID": "setLed", "code": 503}
    assert line_of(**reply, msg="busy") == "-> actionReply setLed 503 busy"


@pytest.mark.parametrize("letter", "\0\t\r\x1b\x7f\x9b\u2028\u202e\u2066\ud800")
def test_what_could_steer_a_terminal_is_escaped(letter):
    assert terminal.printable(f"深{letter}🙂\n") == f"深{ascii(letter)[1:-1]}🙂\n"


def test_a_peer_cannot_write_a_line_of_its_own(capsys):
    hub, forged = Platform(), "x\nThe page is at [bold]elsewhere"
    serve_log.begin(hub)
    hub.complain(forged, "login refused")
    hub.notices.add(forged)
    hub.exchange.add(Entry("P01&dev1", "up", "message", json.dumps({"method": forged}).encode()))
    lines = capsys.readouterr().out.splitlines()
    assert [r"x\nThe page is at [bold]elsewhere" in line for line in lines] == [True] * 3
