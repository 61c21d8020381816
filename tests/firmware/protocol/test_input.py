"""What a question may hold."""

import pytest

TEXT = {"type": "text", "text": "Describe this"}
IMAGE = {"type": "image", "contentRef": "upload-7", "mimeType": "image/jpeg"}
MODALITIES = ["text", "image"]


@pytest.fixture
def peer(boot):
    peer = boot(modalities=MODALITIES)
    peer.open_session(peer.connect())
    return peer


def test_16_parts_of_text_and_file_references_go_out_as_given(device):
    parts = [TEXT, IMAGE] * 8
    params = device.ask(parts).only("inputSend").params
    assert (params["contents"], params["outputModalities"]) == (parts, ["text"])


def test_a_2_kb_question_goes_out_whole_with_any_characters(device):
    text = 'A "rhino" \\ 犀牛 힣 🦏\n\t\x01 %s %d ' * 64
    assert len(text.encode()) > 2_048
    assert device.ask(text).only("inputSend").params["contents"][0]["text"] == text


def test_the_longest_question_fits_an_envelope(device):
    assert 4_500 < len(device.ask("x" * 4_473).only("inputSend").payload) <= 65_536


@pytest.mark.parametrize(
    "parts",
    [
        [],
        [TEXT] * 17,
        TEXT,
        ["Hello"],
        [TEXT | {"text": " \n"}],
        [TEXT | {"text": "a\0b"}],
        [TEXT | {"text": 7}],
        [TEXT | {"text": "x" * 4_474}],
        [TEXT | {"text": "\x01" * 800}],
        [{"type": "image", "contentRef": "upload-7"}],
        [{"type": "image", "mimeType": "image/png"}],
    ],
)
def test_a_question_out_of_shape_is_refused_before_it_is_sent(device, parts):
    assert [event["event"] for event in device.ask(parts).events] == ["error"]
    assert device.ask([TEXT]).only("inputSend")


@pytest.mark.parametrize(
    "changes",
    [
        {"contentRef": "https://files.invalid/a.jpg"},
        {"contentRef": "//files.invalid/a.jpg"},
        {"contentRef": " DATA:image/png;base64,AAAA"},
        {"data": "AAAA"},
        {"url": "a.jpg"},
    ],
)
def test_inline_data_and_urls_are_refused(device, changes):
    assert [event["event"] for event in device.ask([IMAGE | changes]).events] == ["error"]


@pytest.mark.parametrize("escape", [r"\ud83d", r"\ude00"])
def test_text_that_would_not_be_utf_8_is_refused(device, escape):
    reaction = device.do("ask", f'[{{"type":"text","text":"{escape}"}}]')
    assert [event["event"] for event in reaction.events] == ["error"]


def test_a_modality_that_was_not_offered_is_refused(device):
    assert [event["event"] for event in device.ask([IMAGE | {"type": "video"}]).events] == ["error"]


@pytest.mark.parametrize("selected", [{"inputModalities": ["text"]}, {}])
def test_a_modality_that_the_platform_did_not_select_is_refused(boot, selected):
    peer = boot(modalities=MODALITIES)
    peer.device.ask([IMAGE])
    opened = peer.open_session(peer.connect(), selected=selected)
    assert (opened.endings, opened.sent) == ([("failed", "unsupportedModality")], [])
    assert peer.device.ask([IMAGE]).named("error")


def test_a_question_with_no_memory_to_show_it_in_ends_at_once(device):
    refused = device.ask("no room to show this")
    assert (refused.endings, refused.sent) == ([("failed", "outOfMemory")], [])
    assert device.ask("Hello").methods == ["inputSend"]


def test_a_question_waits_for_session_established(boot):
    peer = boot()
    assert not peer.device.ask("Hello").sent
    assert not peer.create(peer.accept_report(peer.connect()).only("sessionCreate")).sent
    assert peer.announce("sessionEstablished").methods == ["inputSend"]


def test_a_cancel_withdraws_a_waiting_question(boot):
    peer = boot()
    peer.device.ask("Hello")
    peer.device.do("cancel")
    assert not peer.open_session(peer.connect()).sent
