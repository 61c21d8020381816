"""Calls one small part of the firmware a line. In: its name here, then its arguments."""

import json
import sys

from rhinopanel.backoff import pause_ms
from rhinopanel.display import design
from rhinopanel.display.transcript import Transcript
from rhinopanel.net import login
from rhinopanel.net.outbox import Outbox, publish_header
from rhinopanel.net.receiver import Receiver
from rhinopanel.wire import slot
from rhinopanel.wire.writer import Writer

ADVANCES = bytes(32) + b"\x01" * 224 + b"\x02"  # Latin is one wide, Chinese two


def write(text, number):
    writer = Writer(8).raw("[").string(text).raw(",").string(slot.of(text))
    writer.raw(",").number(number).raw("]")
    return writer.buffer[: writer.length].hex()


def sign(user, secret):
    return login.sign(user, secret)


def pauses(failures):
    return [pause_ms(failures) for _ in range(50)]


def publish(last_id, sizes, room):
    """The packets as a socket would carry them, if it took `room` bytes at every other try."""

    class Socket:
        carried = b""
        writes = []
        is_full = False

        def write(self, buffer, start, size):
            self.writes.append(size)
            self.is_full = not self.is_full
            if not self.is_full:
                return None
            self.carried += buffer[start : start + min(size, room)]
            return min(size, room)

    outbox, socket = Outbox(), Socket()
    outbox.packet_id = last_id
    for size in sizes:
        outbox.begin_publish(publish_header(b"t"))
        outbox.raw(b"x" * size)
        outbox.end_publish()
        outbox.send(socket)
    while outbox.length:
        outbox.send(socket)
    return {"carried": socket.carried.hex(), "writes": socket.writes}


def receive(hexadecimal, step):
    class Payload:
        content = b""

        def start(self, _):
            self.content = b""

        def feed(self, chunk, start, end):
            self.content += chunk[start:end]

    stream, payload, packets = bytes.fromhex(hexadecimal), Payload(), []
    receiver = Receiver(payload, 8)
    position = 0
    try:
        while position < len(stream):
            position = receiver.feed(stream, position, min(position + step, len(stream)))
            if receiver.complete and receiver.header >> 4 == 3:
                packets.append([slot.text(receiver.topic), receiver.value, payload.content.hex()])
            elif receiver.complete:
                packets.append([receiver.header >> 4, receiver.value])
    except ValueError as error:
        packets.append(str(error))
    return packets


def lay_out(rows, width, card, pieces):
    transcript = Transcript(rows, width, ADVANCES)
    transcript.begin(card)
    for segment, text, complete in pieces:
        transcript.add(segment, slot.of(text), complete)
    transcript.lay_out()
    starts = transcript.starts
    return [str(transcript.text[starts[row] : starts[row + 1]], "utf-8") for row in range(rows)]


def styles(theme):
    return list(design.styles(theme, False))


for line in sys.stdin.buffer:
    name, *arguments = json.loads(line)
    print(json.dumps(globals()[name](*arguments)))
