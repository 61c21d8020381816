"""The parts of building an agent that are needed once, and are then unloaded."""

import gc
import os
from binascii import hexlify

import network
from micropython import const

from . import __version__, settings
from .loader import unload
from .outcome import PROOFS

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .console import Console
    from .display.foreign import Display, ForeignScreen
    from .display.screen import Screen

_PROOF_FILE = "proof.json"


def load_settings() -> dict:
    loaded = settings.load()
    settings.hold_pins(loaded["board"])
    return loaded


def start_radio() -> network.WLAN:
    """Wi-Fi takes its memory now, before MicroPython's heap can grow into it."""
    station = network.WLAN(network.WLAN.IF_STA)
    station.active(True)
    return station


def nonce() -> str:
    """An ESP32's random numbers are truly random only while its radio is on."""
    return hexlify(os.urandom(8)).decode()


def build_screen(
    loaded: dict, display: Display | None
) -> tuple[Screen | ForeignScreen, str | None]:
    theme = settings.load_theme()
    if display:
        from .display.foreign import ForeignScreen

        return ForeignScreen(display, theme), None
    from .display.setup import build

    built = build(loaded["board"], settings.FOLDER + loaded["glyphs"], theme)
    unload("display.setup", "display.design", "display.controllers")
    unload("display.tft_setup", "display.oled_setup")
    return built


def judge_proof(screen: Screen | ForeignScreen, required: str) -> tuple[str, str | None]:
    """The proof that a success needs, and what is wrong if the panel's has fallen.

    A panel that is broken at boot looks like one that was never readable, so the best proof
    that this board has given is remembered.
    """
    best = settings.read(_PROOF_FILE).get("proof", "none") if screen.panel else screen.proof
    if PROOFS.index(screen.proof) < PROOFS.index(best):
        problem = "The panel's proof fell from %s to %s. Check it and reset, or flash to accept."
        return best, problem % (best, screen.proof)
    if screen.proof != best:
        try:
            settings.write(_PROOF_FILE, {"proof": screen.proof})
        except OSError:
            pass  # a full flash is no reason to stop
    return required, None


def finish(
    console: Console, screen: Screen | ForeignScreen, problem: str | None, board: dict
) -> None:
    console.raw("\r\n")  # whatever the boot loader printed may not have ended its line
    event = console.event("boot").put("version", __version__).put("board", board["name"])
    event.put("theme", screen.theme).put("proof", screen.proof).send()
    if problem:
        console.event("problem").put("step", "panel").put("message", problem).send()
        screen.show_card(problem, True)
    elif board["buttons"]:
        screen.show_note("Press a button", None)
    unload("startup", "settings")
    gc.collect()
