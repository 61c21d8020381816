"""The board's QR encoder, on MicroPython, against segno."""

import random

import segno

from panelctl.virtual import interpreter
from support import ROOT

ENCODE = """
import sys
sys.path.append(sys.argv[1])
import qr
for content in sys.argv[2:]:
    print("".join(row.hex() for row in qr.encode(bytes.fromhex(content))))
"""


def test_every_module_is_as_the_reference_has_it():
    contents = [b"WIFI:T:WPA;S:Panel-A1B2C3;P:abcdefgh2345;;", bytes(42), b"\xff" * 42]
    contents += [random.Random(seed).randbytes(42) for seed in range(10)]
    folder = ROOT / "firmware" / "rhinopanel" / "errands" / "phone"
    found = interpreter.run("-c", ENCODE, str(folder), *(content.hex() for content in contents))
    codes = [segno.make(each, version=3, error="M", mask=0, mode="byte") for each in contents]
    assert found.split() == [b"".join(code.matrix).hex() for code in codes]
