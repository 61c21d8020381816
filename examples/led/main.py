"""Adds an action that switches an LED. tools.toml describes it to the platform and its model.

To try it, give this file to `panelctl serve --virtual cyd` as --main, and that one as --tools.
"""

from machine import Pin

from rhinopanel.agent import Agent
from rhinopanel.supervisor import run

led = Pin(4, Pin.OUT, value=1)  # a CYD's red LED, which is lit when the pin is low


def set_led(action) -> None:
    wanted = action.params.get("on")
    if wanted not in (0, 1):  # which is how a boolean travels
        action.fail(400, "invalidRequest")
        return
    led(not wanted)
    is_on = not led()
    if is_on == wanted:
        action.succeed({"on": is_on})
    else:
        action.fail(504, "resultUnknown")


def build() -> Agent:
    agent = Agent()
    agent.add_action("set_led", set_led)
    return agent


run(build)
