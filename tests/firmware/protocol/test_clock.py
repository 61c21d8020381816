"""The wall clock, and ticks that wrap. Every test of this folder starts 1 ms before a wrap."""

import pytest
from firmware.protocol.peer import START_UNIX_MS

MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS
TICKS_PERIOD = 2**30


def knows_the_time(peer):
    peer.open_reply()
    knows = peer.execute(expiresAt=1).was_only_dropped("expired")
    peer.finish()
    return knows


def test_the_time_is_the_servers_plus_half_the_round_trip(boot):
    peer = boot()
    report, request = peer.device.do("connect").sent
    assert (request.route, request.method) == ("ntp", "getNtp")
    peer.open_session(report)
    peer.device.wait(4_000)
    peer.answer(request, "getNtpReply", {"serverRecvTime": START_UNIX_MS})
    peer.open_reply()
    assert peer.execute(expiresAt=START_UNIX_MS + 2_000).was_only_dropped("expired")
    assert peer.execute(expiresAt=START_UNIX_MS + 2_001).runs


@pytest.mark.parametrize(
    ("delay_ms", "changes"),
    [(5_001, {}), (0, {"msgToken": "another"}), (0, {"code": 503}), (0, {"data": {}})],
)
def test_a_slow_or_wrong_answer_does_not_set_the_clock(boot, delay_ms, changes):
    peer = boot()
    report, request = peer.device.do("connect").sent
    peer.open_session(report)
    peer.device.wait(delay_ms)
    answer = {"msgToken": request.token, "method": "getNtpReply", "code": 200}
    answer["data"] = {"serverRecvTime": START_UNIX_MS}
    assert peer.device.receive("ntp", answer | changes).drops
    assert not knows_the_time(peer)


def test_the_time_is_asked_hourly_and_trusted_for_a_day(peer, device):
    assert not device.wait(HOUR_MS, MINUTE_MS).sent
    assert device.wait(1).methods == ["getNtp"]
    device.wait(DAY_MS - HOUR_MS - 1, HOUR_MS)
    assert knows_the_time(peer)
    device.wait(1)
    assert not knows_the_time(peer)


@pytest.mark.parametrize("idle_ms", [TICKS_PERIOD // 2, TICKS_PERIOD - 5_000, 3 * TICKS_PERIOD])
def test_timers_hold_after_days_of_idling_through_tick_wraps(peer, device, idle_ms):
    assert peer.completes_a_turn()
    assert set(device.wait(idle_ms, 2 * HOUR_MS).methods) == {"getNtp"}
    peer.open_reply()
    submit = peer.submit("light")
    assert submit.params["status"] == "succeeded"
    assert submit not in device.wait(9_999).sent
    assert device.wait(1).sent == [submit]
