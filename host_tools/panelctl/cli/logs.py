import json
import time
from contextlib import suppress

from panelctl import terminal
from panelctl.cli.options import Json, Port
from panelctl.device import ports
from panelctl.device.console import BoardConsole, describe
from panelctl.errors import WaitTimeoutError

_STYLES = {
    **dict.fromkeys(("problem", "error", "crash", "safe_mode"), "red"),
    **dict.fromkeys(("refused", "dropped"), "yellow"),
    "tool": "green",
    "output": "dim",
}


def command(port: Port = None, as_json: Json = False) -> None:
    """Follow a board's events until Ctrl-C."""
    with BoardConsole(ports.choose(port)) as console, suppress(KeyboardInterrupt):
        console.send("status")
        while True:
            try:
                event = console.wait(timeout=60)
            except WaitTimeoutError:
                continue
            if as_json:
                print(json.dumps(event), flush=True)
            else:
                terminal.say(
                    f"{time.strftime('%H:%M:%S')} {describe(event)}", _STYLES.get(event["event"])
                )
