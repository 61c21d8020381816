"""Opening a session, losing it, and opening the next."""

import pytest
from firmware.protocol.peer import ABSENT, FIRST_PAUSE_MS, THEME_TOOL

OFFER = {
    "inputModalities": ["text"],
    "outputModalities": ["text"],
    "frontendTools": [{"name": THEME_TOOL, "interactionType": "action", "schemaRevision": 1}],
}


def test_capabilities_are_reported_and_then_a_text_session_is_created(boot):
    peer = boot()
    report = peer.connect()
    kinds = {"purposes": ["aiConversation"], "transports": ["none"], "features": []}
    assert report.params == {"revision": 1, **kinds, **OFFER}
    create = peer.accept_report(report).only("sessionCreate")
    assert create.params == {
        "purpose": "aiConversation",
        "transport": "none",
        "tracks": [],
        **OFFER,
    }
    assert "sessionId" not in report.message | create.message


@pytest.mark.parametrize(("code", "revision"), [(200, 2), (409, 1)])
def test_only_success_with_the_same_revision_accepts_a_report(boot, code, revision):
    peer = boot()
    ack = peer.ack(peer.connect(), code, result={"acceptedRevision": revision})
    assert not peer.device.receive("signaling", ack).sent
    assert peer.device.wait(FIRST_PAUSE_MS).methods == ["capabilityReport"]


def test_a_capability_conflict_is_retried_after_500_ms_under_a_new_token(boot):
    peer = boot()
    first = peer.connect()
    peer.refuse(first, 409, reason="capabilityNotAccepted")
    assert not peer.device.wait(499).sent
    second = peer.device.wait(FIRST_PAUSE_MS - 499).only("capabilityReport")
    assert second.params == first.params
    assert second.token != first.token


def test_current_revision_in_a_conflict_is_outbid(boot):
    peer = boot()
    peer.refuse(peer.connect(), 409, reason="staleRevision", currentRevision=7)
    report = peer.device.wait(FIRST_PAUSE_MS).only("capabilityReport")
    assert report.params["revision"] == 8
    peer.open_session(report)
    assert peer.device.ready


def test_the_revision_rises_only_when_the_report_changes(peer, device):
    def next_revision():
        peer.answer(device.do("end_session").only("sessionEnd"), "sessionEnded", {})
        report = device.wait(FIRST_PAUSE_MS).only("capabilityReport")
        peer.open_session(report)
        return report.params["revision"]

    assert next_revision() == 1
    device.do("add_tool", "vendor")
    assert [next_revision(), next_revision()] == [2, 2]


def test_expired_capabilities_are_reported_again(boot):
    peer = boot()
    create = peer.accept_report(peer.connect()).only("sessionCreate")
    peer.answer(create, "sessionCreated", {"reason": "capabilityReportRequired"}, code=409)
    peer.reopen_session()
    assert peer.completes_a_turn()


def test_refusals_are_retried_for_good_with_pauses_that_grow_to_a_limit(boot):
    peer = boot()
    report = peer.connect()
    for shortest_ms in [500, 1_000, 2_000, 4_000, 8_000, 16_000, 32_000, 40_000, 40_000]:
        peer.refuse(report, 503)
        assert not peer.device.wait(shortest_ms - 1).sent
        report = peer.device.wait(shortest_ms // 2 + 1, shortest_ms).only("capabilityReport")
    peer.open_session(report)
    peer.device.wait(10_000)
    peer.announce("sessionEnded")
    assert peer.device.wait(FIRST_PAUSE_MS).methods == ["capabilityReport"]


@pytest.mark.parametrize("session_id", [ABSENT, ""])
def test_a_session_without_an_id_is_no_session(boot, session_id):
    peer = boot()
    create = peer.accept_report(peer.connect()).only("sessionCreate")
    assert peer.answer(create, "sessionCreated", {}, sessionId=session_id).named("problem")


def test_a_session_that_is_not_established_in_30_s_is_given_up(boot):
    peer = boot()
    peer.create(peer.accept_report(peer.connect()).only("sessionCreate"))
    assert not peer.device.wait(29_999).events
    assert peer.device.wait(1).named("problem")
    assert peer.announce("sessionEstablished").was_only_dropped("wrongSession")
    peer.reopen_session()
    assert peer.device.ready


def test_session_ended_closes_the_reply_and_revokes_its_calls(replying, device):
    replying.submit()
    ended = replying.announce("sessionEnded", state="ended", reason="sessionExpired")
    assert ended.endings == [("failed", "sessionEnded")]
    late = replying.call()
    assert replying.send(late).was_only_dropped("wrongSession")
    replying.reopen_session()
    assert replying.send(late).was_only_dropped("wrongSession")
    assert not device.wait(60_000).events
    assert replying.completes_a_turn()


def test_session_end_takes_effect_on_sending_and_a_new_session_follows(replying, device):
    ending = device.do("end_session")
    request = ending.only("sessionEnd")
    assert request.params == {"reason": "userStopped"}
    assert request.message["sessionId"] == replying.session_id
    assert ending.endings == [("failed", "sessionEnded")]
    assert replying.execute().was_only_dropped("wrongSession")
    replying.answer(request, "sessionEnded", {"state": "ended", "reason": "userStopped"})
    replying.reopen_session()
    assert replying.completes_a_turn()


@pytest.mark.parametrize(
    ("scope", "retryable", "ready", "busy"),
    [
        (None, False, False, False),
        ("session", False, False, False),
        ("input", False, True, False),
        ("response", False, True, False),
        ("tool", False, True, True),
        ("session", True, True, True),
        ("response", True, True, True),
    ],
)
def test_a_final_session_error_ends_what_its_scope_names(
    replying, device, scope, retryable, ready, busy
):
    data = {"inputId": replying.input_id, "respId": replying.reply_id, "retryable": retryable}
    data |= {"scope": scope} if scope else {}
    error = replying.announce("sessionError", reason="modelTimeout", **data)
    assert error.named("refused")[0]["reason"] == "modelTimeout"
    assert (device.ready, device.busy) == (ready, busy)


@pytest.mark.parametrize("scope", ["input", "response"])
def test_a_session_error_about_another_turn_ends_nothing(replying, device, scope):
    replying.announce("sessionError", scope=scope, inputId="old", respId="old", retryable=False)
    assert device.busy


@pytest.mark.parametrize(
    ("route", "changes", "reason"),
    [
        ("signaling", {"eventSeq": 1}, "replayed"),
        ("signaling", {"sessionId": "another"}, "wrongSession"),
        ("message", {}, "wrongTopic"),
    ],
)
def test_stale_or_misdelivered_news_is_dropped(peer, device, route, changes, reason):
    assert device.receive(route, peer.news("sessionEnded") | changes).was_only_dropped(reason)
    assert device.ready


def test_event_seq_and_message_seq_count_apart(replying, device):
    replying.event_sequence = 500
    assert not replying.announce("sessionError", retryable=True).drops
    assert replying.execute().runs


def test_a_session_invite_is_ignored(peer, device):
    invite = peer.news("sessionInvite") | {"params": {"purpose": "call"}}
    del invite["data"]
    assert device.receive("signaling", invite).was_only_dropped("unknownMethod")


def test_by_default_a_lost_connection_means_a_new_session(replying, device):
    assert device.do("disconnect").endings == [("failed", "connectionLost")]
    report = replying.connect()
    assert "sessionId" not in report.message
    assert replying.execute().was_only_dropped("wrongSession")
    replying.open_session(report)
    assert replying.completes_a_turn()


def test_a_report_that_came_too_early_is_retried_quietly_twice(boot):
    peer = boot()
    report = peer.connect()
    for _ in range(2):
        assert not peer.refuse(report, 409, reason="capabilityNotAccepted").events
        report = peer.device.wait(500).only("capabilityReport")
    assert peer.refuse(report, 409, reason="capabilityNotAccepted").named("problem")
