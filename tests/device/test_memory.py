"""Nothing allocates between the socket, the panel and the socket."""

import time

import pytest

from panelctl.device.repl import Repl
from support import each_board, eventually, open_reply

SCREENFUL = "犀牛屏幕深浅主题切换验证通过" * 24
CALLS = 4

# The shipped agent, driven from the REPL with the heap locked once a reply is open.
LOCKED_RUN = f"""
import micropython
from rhinopanel.agent import Agent

locked = []

def main():
    agent = Agent()
    agent.ask("Hello")
    agent.add_action("lock", lambda action: (locked.append(True), action.succeed()))
    while not locked:
        agent.step(50)
    micropython.heap_lock()
    try:
        for index in range({CALLS}):
            while agent.theme() != ("light" if index % 2 else "dark"):
                agent.step(50)
        for _ in range(30):
            agent.step(50)
    finally:
        micropython.heap_unlock()
    print('{{"event": "unlocked"}}')

main()
"""


def allocated_between(before, after):
    if before["heap_total"] is not None:
        return after["heap_total"] - before["heap_total"]
    return after["heap_freed"] + after["heap_used"] - before["heap_used"]


def quiet_status(board):
    """The first line of a length may still grow the console's buffer."""
    board.status()
    return board.status()


def run_locked(board, platform):
    def start():
        with board.released(), Repl(board.port) as repl:
            repl.start(LOCKED_RUN)

    reply = platform.script(start, timeout=60)
    platform.act("lock")  # it comes after respCreated, which loads the code for a reply
    mark = platform.exchange.mark()
    reply.emit("respTextDone", contentIndex=0, text=SCREENFUL)
    results = [reply.execute(theme)["status"] for theme in ("dark", "light") * (CALLS // 2)]
    assert results == ["succeeded"] * CALLS
    board.wait("unlocked")
    acks = [entry for entry in platform.exchange.since(mark) if entry.method == "requestAck"]
    assert [ack.message["code"] for ack in acks] == [200] * CALLS


def test_whole_calls_and_the_idle_loop_run_with_the_heap_locked(board, platform, rig):
    try:
        run_locked(board, platform)
    finally:
        rig.restart()


def run_calls(board, platform):
    """The board's status after them, and how many bytes it allocated for each."""
    reply = open_reply(board, platform)
    before = quiet_status(board)
    reply.emit("respTextDelta", contentIndex=0, delta=SCREENFUL)
    reply.emit("toolCallStart", toolCallId="t", name="set_local_display_theme", arguments={})
    for theme in ("dark", "light") * (CALLS // 2):
        assert reply.execute(theme)["status"] == "succeeded"
    reply.emit("respEmotion", emoji="😎", emotion="happy")
    reply.emit("respTextDone", contentIndex=0, text="深" * 20_000)
    assert board.wait("text", timeout=30)["cut"]
    time.sleep(0.2)
    after = board.status()
    return after, allocated_between(before, after) / CALLS


def test_calls_and_a_60_kb_reply_allocate_nothing(
    board, platform, board_figures, pytestconfig, rig
):
    status, allocated = run_calls(board, platform)
    board_figures |= {
        key: status[key] for key in ("version", "board", "proof", "heap_used", "switch_us")
    }
    board_figures["allocated_bytes_per_call"] = allocated
    if folder := pytestconfig.getoption("panel_report"):
        rig.save_picture(folder / "screen.png")
    assert allocated == 0


@each_board("t-display", "devkit-sh1106", "heltec-v3", "waveshare-s3-lcd-128")
def test_the_other_buses_allocate_nothing_either(board, platform, name):
    status, allocated = run_calls(board, platform)
    assert (status["board"], allocated) == (name, 0)


@pytest.mark.virtual(speed=20, config={"mqtt": {"keepalive": 120}})
def test_an_idle_minute_with_its_pings_and_panel_checks_allocates_nothing(board, platform):
    time.sleep(3.2)  # the first healthy minute ends with a look at the crash record
    before, mark = quiet_status(board), platform.gate.passages.mark()
    eventually(lambda: len(platform.gate.passages.since(mark)) >= 2)
    assert allocated_between(before, board.status()) == 0
