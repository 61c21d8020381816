"""Builds the screen for a panel, in the board's language."""

from array import array

from micropython import const

from ..display import glyphs, labels
from ..display.painter import Painter
from ..display.screen import Screen
from ..display.view import View
from ..storage import FOLDER
from ..wire import slot
from .design import Design, colours
from .panel import build as build_panel
from .row import build_row, build_transcript, open_glyphs

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..drivers.ports import Panel
    from ..drivers.touch import Touch

_STRIP_SIZE = const(1_920)  # three lines of 320 pixels, which leaves room for the canvas
_REPLY_SIZE = const(4_000)
_QUESTION_AND_NOTE_SIZE = const(240)
_PROMPT_LETTERS = const(70)  # more than the widest panel shows
_BUTTON_MARKS = "①②③④⑤⑥⑦⑧⑨"
_READING_MS_A_SQUARE = const(130)  # some 170 English words a minute
_GLANCE_MS = const(1_500)


def build(
    settings: dict, language: tuple, theme: str, text: memoryview, is_arriving: Callable[[], bool]
) -> tuple[Screen, Touch | None, str | None]:
    """The screen, which its first tick draws and lights; its touch panel; and what is wrong.

    It draws in `text`, the reader's largest slot, which is idle unless a message is arriving.
    """
    memory = text[slot.CONTENT :]
    panel, touch, problem = build_panel(settings["board"], memory[:_STRIP_SIZE])
    assert panel
    screen = _build_on(panel, bool(touch), settings, language, theme, memory[_STRIP_SIZE:])
    screen.borrow(text, is_arriving)
    return screen, touch, problem


def _build_on(
    panel: Panel, has_touch: bool, settings: dict, language: tuple, theme: str, memory: memoryview
) -> Screen:
    device, buttons = settings["device"], len(settings["board"]["buttons"])
    words, hints = language
    pack = open_glyphs(FOLDER + settings["glyphs"])
    design = Design(settings["board"]["panel"], pack.header)
    transcript = build_transcript(pack, design, _REPLY_SIZE + _QUESTION_AND_NOTE_SIZE)
    row = build_row(panel, pack, design, memory)
    offsets = array("i", device.get("utc_offsets", (0, 0)))
    view = View(transcript, offsets, design.has_footer)

    prompts = device["prompts"] if has_touch else _on_buttons(device["prompts"], buttons)
    rest, shown = design.rest(len(prompts))
    themes = {
        name: (colours(name, panel.monochrome), _as_slots(prompts[:shown], words[other]))
        for name, other in (("light", labels.DARK), ("dark", labels.LIGHT))
    }
    hint = _as_slot(hints[has_touch] if has_touch or buttons else "")
    looks = (design.chat(), rest, design.face_row, design.is_round, hint, themes)
    painter = Painter(panel, pack, row, view, looks)

    squares = design.rows * design.text_width // pack.header[glyphs.SQUARE]
    reading_ms = 0 if has_touch or buttons > 1 else _GLANCE_MS + squares * _READING_MS_A_SQUARE
    return Screen(panel, view, painter, theme, reading_ms)


def _on_buttons(prompts: list[str], buttons: int) -> list[str]:
    """Those that a button asks, numbered if there is a choice."""
    prompts = prompts[: min(buttons, len(_BUTTON_MARKS))]
    if len(prompts) == 1:
        return prompts
    return [_BUTTON_MARKS[index] + " " + prompt for index, prompt in enumerate(prompts)]


def _as_slots(prompts: list[str], other: str) -> tuple:
    """On one line each, and with no full stop, as a button's label is."""
    lines = [" ".join(prompt.replace("{other}", other).split()) for prompt in prompts]
    labelled = [line[:-1] if line[-1] in ".。" else line for line in lines]
    return tuple(_as_slot(line[:_PROMPT_LETTERS]) for line in labelled)


def _as_slot(text: str) -> bytearray:
    made = slot.new(len(text.encode()))
    slot.fill(made, text)
    return made
