"""How a board's console events become the page's turns, in the orders that are rare."""

import pytest

from panelctl.virtual.panel import PanelFault
from panelctl.web.turns import Turns

WAITING = {"event": "waiting"}
ASKED = {"event": "asked"}
COMPLETED = {"event": "reply", "status": "completed", "reason": None}
LOST = {"event": "reply", "status": "failed", "reason": "connectionLost"}
CANCELLING = {"event": "cancelling"}


def text(name, content, cut=False):
    return {"event": name, "index": 0, "text": content, "cut": cut}


def turns_after(*events):
    turns = Turns()
    for event in events:
        turns.take(event, "pixels", PanelFault.NONE)
    return turns.changed_since(0)[0]


@pytest.mark.parametrize(
    ("events", "outcomes"),
    [
        ([WAITING, ASKED, COMPLETED], ["completed"]),
        ([ASKED, WAITING, COMPLETED], ["completed", "waiting"]),
        ([ASKED, WAITING, CANCELLING], ["cancelling", "cancelled"]),
        ([ASKED, CANCELLING, LOST], ["cancelled"]),
        ([ASKED, WAITING, {"event": "boot"}], ["failed", "failed"]),
        ([ASKED, ASKED], ["failed", "asked"]),
        ([text("delta", "a scrap of an earlier reply"), WAITING, COMPLETED], ["waiting"]),
    ],
)
def test_each_event_reaches_the_turn_that_it_is_about(events, outcomes):
    assert [turn["status"] or turn["phase"] for turn in turns_after(*events)] == outcomes


@pytest.mark.parametrize(
    ("events", "shown"),
    [
        ([text("delta", "Helo"), text("text", "Hi")], "Hi"),
        ([text("text", "One tw", cut=True)], "One tw…"),
        (
            [text("delta", "One two "), text("delta", "three"), text("text", "One", True)],
            "One two three",
        ),
    ],
)
def test_the_final_text_replaces_the_deltas_unless_it_is_cut_shorter(events, shown):
    [turn] = turns_after(ASKED, *events)
    assert [part["text"] for part in turn["parts"].values()] == [shown]


def test_the_panels_proof_is_not_lent_to_another_tool():
    call = {"event": "tool", "id": "1", "name": "set_led", "status": "succeeded", "proof": "pixels"}
    [turn] = turns_after(ASKED, call)
    assert ["proof" in part for part in turn["parts"].values()] == [False]
