"""The thing model, and a server that has nothing else."""

import pytest

LOOK_MS = 500
HALF_HOUR_MS = 1_800_000


@pytest.fixture
def device(boot):
    """Connected, with its first reports sent."""
    device = boot(thing_model=True).device
    device.do("connect")
    device.wait(LOOK_MS)
    return device


def reports(reaction):
    return [sent.params for sent in reaction.sent if sent.method == "report"]


def control(device, token="3b01", **params):
    reaction = device.receive(
        "property", {"msgToken": token, "method": "control", "params": params}
    )
    reply = reaction.only("controlReply")
    assert (reply.route, reply.token) == ("property", token)
    return reply.message["code"]


def answer_info(device, code=200):
    return device.receive("property", {"msgToken": "t", "method": "reportInfoReply", "code": code})


def test_each_login_reports_the_device_and_every_property(boot):
    device = boot(thing_model=True).device
    for _ in range(2):
        sent = {each.method: each for each in device.do("connect").sent}
        assert sent["reportInfo"].params == {"version": "1.2.3"}
        assert reports(device.wait(LOOK_MS)) == [{"theme": 0}]
        device.do("disconnect")


def test_a_slow_board_reads_the_answers_to_its_login_before_it_reports(boot):
    device = boot(thing_model=True).device
    device.do("connect")
    assert not reports(device.wait(9 * LOOK_MS, LOOK_MS))
    assert reports(device.wait(LOOK_MS, LOOK_MS)) == [{"theme": 0}]


@pytest.mark.parametrize("count", [2, 40])
def test_properties_that_change_together_are_one_report(device, count):
    names = [f"level{number}" for number in range(count)]
    for name in names:
        device.do("set_value", name, 0)
        device.do("add_property", name, "readable")
    assert reports(device.wait(LOOK_MS)) == [dict.fromkeys(names, 0)]
    device.do("set_value", names[0], 1)
    device.do("set_value", names[-1], 2)
    assert reports(device.wait(LOOK_MS)) == [{names[0]: 1, names[-1]: 2}]


def test_report_info_is_sent_until_it_is_accepted_and_three_times_at_most(device):
    assert not answer_info(device, 100006).events
    assert device.wait(29_000).methods.count("reportInfo") == 2
    device.do("disconnect")
    device.do("connect")
    assert answer_info(device).named("reported")
    assert "reportInfo" not in device.wait(29_000).methods


@pytest.mark.parametrize(("value", "reported"), [(7, 7), (True, 1), ("亮", "亮"), (1.5, 1.5)])
def test_a_products_property_is_reported_once_for_each_change(device, value, reported):
    device.do("set_value", "level", 0)
    device.do("add_property", "level", "readable")
    assert reports(device.wait(3 * LOOK_MS)) == [{"level": 0}]
    device.do("set_value", "level", value)
    (found,) = reports(device.wait(3 * LOOK_MS))
    assert (found, type(found["level"])) == ({"level": reported}, type(reported))


def test_a_property_that_raises_is_named_once_and_the_others_go_on(device):
    device.do("add_property", "level", "readable")
    assert len(device.wait(5 * LOOK_MS).named("error")) == 1
    control(device, theme=1)
    assert reports(device.wait(LOOK_MS)) == [{"theme": 1}]


@pytest.mark.parametrize("theme", [1, "dark"])
def test_a_theme_is_accepted_as_its_number_or_its_name(device, theme):
    assert (control(device, theme=theme), device.glass) == (200, "dark")
    action = {"msgToken": "1", "method": "action", "actionID": "setTheme", "params": {"theme": 0}}
    assert device.receive("action", action).only("actionReply").message["code"] == 200
    assert device.glass == "light"


@pytest.mark.parametrize(("fault", "code"), [("stuck", 504), ("unplugged", 503)])
def test_a_control_succeeds_only_if_the_panel_agrees(device, fault, code):
    device.do("break_panel", fault)
    assert control(device, theme=1) == code
    assert reports(device.wait(LOOK_MS)) == [{"theme": 0}]


def test_a_value_that_goes_back_straight_after_a_control_is_reported(device):
    assert control(device, theme=1) == 200
    action = {"msgToken": "1", "method": "action", "actionID": "setTheme", "params": {"theme": 0}}
    device.receive("action", action)
    assert reports(device.wait(LOOK_MS)) == [{"theme": 0}]


@pytest.mark.parametrize(("kind", "code"), [("writable", 200), ("stuck", 504), ("readable", 400)])
def test_a_products_control_succeeds_only_if_it_reads_back(device, kind, code):
    device.do("set_value", "level", 0)
    device.do("add_property", "level", kind)
    assert control(device, level=5) == code


@pytest.mark.parametrize(
    "params", [{}, {"theme": 2}, {"theme": True}, {"theme": [1]}, {"theme": 1, "other": 1}]
)
def test_a_control_that_does_not_fit_changes_nothing(device, params):
    assert (control(device, **params), device.glass) == (400, "light")


@pytest.mark.parametrize("method", ["bindChange", "bingChange"])
def test_a_change_of_owner_is_acknowledged(device, method):
    notice = {"msgToken": "b1", "method": method, "params": {"projectID": "2"}}
    reply = device.receive("service", notice).only(method)
    assert reply.message == {"msgToken": "b1", "method": method, "code": 200}


def test_an_update_is_left_to_an_errand_or_refused_with_the_reason(device):
    data = {"version": "2", "isDiff": 1, "size": 9, "fileUrl": "http://h/a", "fileMd5": "0" * 32}
    offer = {"msgToken": "5d", "method": "upgrade", "data": data | {"name": "app.bin", "extra": ""}}
    (errand,) = device.receive("update", offer).named("errand")
    assert errand["note"] == {"name": "update", "token": "5d", "data": data}
    device.do("fill_flash")
    refusal = device.receive("update", offer).only("progress")
    assert refusal.params == {"step": -3, "desc": "the flash is full"}


def test_a_server_that_answers_all_but_signalling_keeps_its_link_and_is_asked_rarely(boot):
    peer = boot()
    peer.connect()
    given_up = peer.device.wait(30_000)
    assert not given_up.named("link_dropped")
    assert "no AI signalling" in given_up.named("problem")[0]["message"]
    assert not peer.device.wait(HALF_HOUR_MS - 1_000, 1_000).sent
    report, time_request = peer.device.wait(1_000).sent
    peer.tell_time(time_request)
    assert not peer.device.wait(30_000).named("link_dropped")
    assert report.method == "capabilityReport"


def test_such_a_server_that_falls_wholly_silent_is_a_dead_link(boot):
    peer = boot()
    peer.connect()
    assert peer.device.wait(HALF_HOUR_MS + 61_000, 1_000).named("link_dropped")


def test_a_server_that_says_it_has_no_signalling_is_asked_as_rarely(boot):
    peer = boot()
    refused = peer.refuse(peer.connect(), 503, reason="signalingNotEnabled")
    assert "no AI signalling" in refused.named("problem")[0]["message"]
    assert not peer.device.wait(HALF_HOUR_MS - 1_000, 1_000).sent
