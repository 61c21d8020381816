"""Redraws docs/images/screens.png from the glass of virtual boards."""

import time
from pathlib import Path

from PIL import Image, ImageDraw

from panelctl.testing.rig import virtual_rig

TARGET = Path(__file__).parents[1] / "docs" / "images" / "screens.png"
BOARDS = ("cyd", "waveshare-s3-lcd-128", "t-display", "heltec-v3")
# The question, and what the picture's reply says once the call has succeeded.
TURNS = {
    "light": (
        "请切换到浅色主题。",
        "已切换到浅色主题。我读回了屏幕的显存，颜色确实已经改变，所以才告诉你成功。",
    ),
    "dark": (
        "It is late. Go dark, please.",
        "The screen is dark now. The board read its panel back before it said so.",
    ),
}
FACES = {"light": "😊", "dark": "😎"}
MARGIN = 16
PLACES = ((0, 0), (336, 0), (592, 0), (648, 168))
ROW_SIZE = (832, 240)


def photograph(board: str) -> dict[str, Image.Image]:
    pictures = {}
    with virtual_rig(board) as rig:
        assert rig.virtual
        rig.console.wait_until_ready()
        for theme, (question, answer) in TURNS.items():
            reply = rig.platform.script(lambda question=question: rig.console.ask(question))
            status = reply.execute(theme)["status"]
            reply.emit("toolCallResult", toolCallId="shown", state=status, result={})
            reply.emit("respEmotion", emoji=FACES[theme], emotion="happy")
            reply.emit("respTextDone", contentIndex=0, text=answer)
            reply.finish()
            rig.console.wait("reply")
            time.sleep(0.3)
            pictures[theme] = rig.virtual.glass()
    return pictures


width, height = ROW_SIZE
sheet = Image.new("RGB", (width + 2 * MARGIN, 2 * height + 3 * MARGIN), "#7b8494")
for board, (x, y) in zip(BOARDS, PLACES, strict=True):
    for row, glass in enumerate(photograph(board).values()):
        outline = Image.new("1", glass.size)
        shape = ImageDraw.Draw(outline)
        is_round = glass.width == glass.height
        (shape.ellipse if is_round else shape.rectangle)(
            (0, 0, glass.width - 1, glass.height - 1), 1
        )
        sheet.paste(glass, (MARGIN + x, MARGIN + y + row * (height + MARGIN)), outline)
TARGET.parent.mkdir(exist_ok=True)
sheet.save(TARGET, optimize=True)
print(f"Wrote {TARGET}")
