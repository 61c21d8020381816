"""Walks a set-up from the port to the session, and stops at the first step that fails."""

from collections.abc import Iterator
from dataclasses import dataclass

from panelctl.device import ports
from panelctl.device.console import BoardConsole, Event
from panelctl.errors import PanelError

_SETTLE_SECONDS = 45
_SECOND_LOOK_SECONDS = 3
# By the agent's name for each: ours, and what passing it shows.
_NETWORK_STEPS = {
    "wifi": ("Wi-Fi", "joined"),
    "dns": ("DNS", "the broker's address is known"),
    "broker": ("broker", "reached"),
    "login": ("login", "accepted"),
    "session": ("session", "established"),
}
_STEP_UNDER_WAY = {"joining": "wifi", "connecting": "broker", "opening": "session"}
_BROKER_ADVICE = (
    " Check mqtt.host and mqtt.port. The local platform must be running: panelctl serve, "
    "with --listen for a real board."
)
_PROOF_MEANINGS = {
    "pixels": "its pixels read back",
    "registers": "its registers read back, but not its pixels",
    "ack": "it acknowledges writes, but cannot be read",
    "none": "it cannot be read, so look at it yourself",
}


@dataclass(frozen=True)
class Finding:
    step: str
    passed: bool
    detail: str


def findings(port: str | None) -> Iterator[Finding]:
    step = "port"
    try:
        with BoardConsole(ports.choose(port)) as console:
            yield Finding(step, True, console.port)
            step = "firmware"
            status = console.status()
            yield Finding(step, True, f"rhinopanel {status['version']} for {status['board']}")
            step = "panel"
            yield Finding(step, True, _check_panel(console, status))
            step = "Wi-Fi"
            yield from _network_findings(console)
    except PanelError as error:
        yield Finding(step, False, str(error))


def _check_panel(console: BoardConsole, status: Event) -> str:
    if status["panel_problem"]:
        raise PanelError(status["panel_problem"])
    console.send(f"theme {status['theme']}")
    outcome = console.wait("theme")["status"]
    if outcome != "succeeded":
        raise PanelError(
            f"A repaint ended as {outcome}, with proof {status['proof']}. "
            "Check the panel's wiring, --board, and any require_proof in device.toml."
        )
    return f"proof {status['proof']}: {_PROOF_MEANINGS[status['proof']]}"


def _network_findings(console: BoardConsole) -> Iterator[Finding]:
    mark = console.events.mark()
    status = console.status()
    if status["state"] in _STEP_UNDER_WAY:
        patience = _SECOND_LOOK_SECONDS if status["problem"] else _SETTLE_SECONDS
        console.events.find(_is_verdict, mark, patience)
        status = console.status()
    failed = None
    if status["state"] in _STEP_UNDER_WAY:
        failed = status["step"] or _STEP_UNDER_WAY[status["state"]]
    for name, (step, meaning) in _NETWORK_STEPS.items():
        if name == failed or (name, failed) == ("broker", "tls"):
            problem = status["problem"] or "It has not finished. Run doctor again."
            yield Finding(step, False, problem + (_BROKER_ADVICE if failed == "broker" else ""))
            return
        yield Finding(step, True, meaning)


def _is_verdict(event: Event) -> bool:
    return event["event"] == "problem" or event.get("state") == "ready"
