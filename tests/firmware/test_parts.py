import base64
import hmac
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from panelctl import paths
from panelctl.cloud.packets import Packet, field
from panelctl.device import package
from support.programs import program

seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def call():
    with program("parts") as ask:
        yield ask


@pytest.mark.parametrize("architecture", ["xtensawin", "rv32imc"])
def test_every_file_compiles_for_the_chips(architecture):
    for source in paths.FIRMWARE.rglob("*.py"):
        assert package.compile_file(source, architecture).startswith(b"M\x06")


def test_the_protocol_knows_neither_the_network_nor_the_display_nor_the_time():
    for source in (paths.FIRMWARE / "rhinopanel" / "protocol").glob("*.py"):
        assert not re.search(r"import.*ticks_ms|from \.\.(net|display)|socket", source.read_text())


@seeded
@given(st.text(), st.integers(-(2**62), 2**62))
def test_what_the_writer_writes_reads_back_the_same(call, text, number):
    assert json.loads(bytes.fromhex(call("write", text, number))) == [text, text, number]


@pytest.mark.parametrize(
    ("secret", "user", "signature"),
    [
        (
            "AAECAwQFBgcICQoLDA0ODxAREhM=",
            "P01&dev1;12010126;abcde;2147483647",
            "fa8a08d2fbdd145a26df0fdef694c271ecfcaf37668b77c1e6507acdd0ccf3dd",
        ),
        (
            "ZXhhbXBsZS10ZXN0LWtleQ==",
            "0aB&desk-clock_2;12010126;Zx9Qk;1900000000",
            "a32e0d643e3cfcb1c95cbe44b0c43877a0f186cdf2347ab0e006ffe760574cb5",
        ),
    ],
)
def test_login_vectors(call, secret, user, signature):
    assert call("sign", user, secret) == signature + ";hmacsha256"


@pytest.mark.parametrize("size", [1, 63, 64, 65, 200])
def test_a_secret_of_any_length_signs_as_hmac_does(call, size):
    key = bytes(range(size))
    expected = hmac.new(key, b"user", "sha256").hexdigest()
    assert call("sign", "user", base64.b64encode(key).decode()) == expected + ";hmacsha256"


@pytest.mark.parametrize(("failures", "least"), [(0, 500), (1, 1000), (4, 8000), (1000, 40_000)])
def test_pauses_double_up_to_a_limit_and_have_jitter(call, failures, least):
    pauses = call("pauses", failures)
    assert least <= min(pauses) < max(pauses) <= 1.5 * least


def publish_packet(packet_id, payload, topic="t"):
    return Packet(0x32, field(topic) + packet_id.to_bytes(2) + payload).encode()


def test_packet_ids_wrap_from_65535_to_1(call):
    carried = bytes.fromhex(call("publish", 65534, [1, 1], 1000)["carried"])
    assert carried == publish_packet(65535, b"x") + publish_packet(1, b"x")


@pytest.mark.parametrize("size", [0, 122, 123, 1531, 16378, 16379])
def test_a_packet_of_any_length_leaves_in_one_write(call, size):
    expected = publish_packet(1, b"x" * size)
    assert call("publish", 0, [size], 1 << 20) == {
        "carried": expected.hex(),
        "writes": [len(expected)],
    }


def test_a_write_that_found_no_room_is_retried_with_the_same_bytes(call):
    sent = call("publish", 0, [300, 300, 300], 200)
    assert bytes.fromhex(sent["carried"]) == b"".join(
        publish_packet(n, b"x" * 300) for n in (1, 2, 3)
    )
    refused, retried = sent["writes"][1::2], sent["writes"][2::2]
    assert refused == retried


@pytest.mark.parametrize("step", [1, 2, 5, 1000])
def test_packets_are_taken_apart_wherever_they_are_cut(call, step):
    stream = b"".join(
        [
            b"\x20\x02\x00\x05",
            publish_packet(513, b"p" * 200, "topic"),
            b"\xd0\x00",
            Packet(0x30, field("a-topic-too-long") + b"q").encode(),
            publish_packet(7, b"", ""),
            b"\x90\x03\x01\x02\x80",
        ]
    )
    assert call("receive", stream.hex(), step) == [
        [2, 5],
        ["topic", 513, "70" * 200],
        [13, 0],
        ["a-topic-", 0, "71"],
        ["", 7, ""],
        [9, 0x010280],
    ]


@pytest.mark.parametrize(
    ("stream", "error"),
    [
        ("30ffffffff01", "packet length"),
        ("300100", "packet too short"),
        ("3003000574", "packet too short"),
    ],
)
def test_an_impossible_packet_is_an_error(call, stream, error):
    assert call("receive", stream, 1) == [error]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("one two three four", ["one two ", "three four", ""]),
        ("abcdefghijklm", ["abcdefghij", "klm", ""]),
        ("一二三四五六七", ["一二三四五", "六七", ""]),
        ("一二三四五。六", ["一二三四", "五。六", ""]),
        ("一二三四（五）", ["一二三四", "（五）", ""]),
        ("一二三dark模式", ["一二三dark", "模式", ""]),
        ("一二三四dark", ["一二三四", "dark", ""]),
        ("a\nb", ["a\n", "b", ""]),
        ("1\n2\n3\n4\n5", ["3\n", "4\n", "5"]),
    ],
)
def test_wrapping(call, text, lines):
    assert call("lay_out", 3, 10, "", [(0, text, True)]) == lines


def test_a_complete_segment_replaces_its_pieces_and_the_next_starts_a_line(call):
    pieces = [(0, "Hel", False), (0, "o", False), (0, "Hello", True), (1, "again", False)]
    assert call("lay_out", 4, 10, "Hi?", pieces) == ["Hi?", "Hello\n", "again", ""]


def test_a_card_too_long_for_the_screen_keeps_its_start_and_is_marked(call):
    assert call("lay_out", 2, 10, "one two three four five", []) == ["one two ", "three f…"]


def test_a_reply_of_any_length_keeps_its_last_lines_and_their_wrapping(call):
    pieces = [(0, f"第{n:04}行字", False) for n in range(600)]
    assert call("lay_out", 2, 10, "Hi?", pieces) == ["第0598行字", "第0599行字"]


def luminance(swapped):
    value = swapped >> 8 | (swapped & 0xFF) << 8
    channels = ((value >> 11) / 31, (value >> 5 & 63) / 63, (value & 31) / 31)
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_text_contrast_is_at_least_7_to_1_and_no_colour_is_that_of_a_dead_line(call, theme):
    colours = call("styles", theme)
    assert len(colours) == 30
    assert not {0x0000, 0xFFFF} & set(colours)
    for paper, ink in zip(colours[0::6], colours[3::6], strict=True):
        darker, lighter = sorted((luminance(paper), luminance(ink)))
        assert (lighter + 0.05) / (darker + 0.05) >= 7
