"""Adds a frontend tool that switches an LED. Copy it to the board as main.py.

The real platform accepts only tools that it has reviewed, so prefer an action, as in led/.
The local one accepts this with: panelctl serve --tools examples/frontend_tool.toml
"""

from machine import Pin

from rhinopanel.agent import Agent
from rhinopanel.outcome import UNKNOWN
from rhinopanel.supervisor import run

led = Pin(4, Pin.OUT, value=1)  # a CYD's red LED, which is lit when the pin is low


def read_state(arguments) -> bool | None:
    """None refuses the call, which then never starts."""
    wanted = arguments.parse().get("on")
    return wanted if isinstance(wanted, bool) else None


def set_led(on: bool) -> dict | str:
    led(not on)
    is_on = not led()
    return {"on": is_on} if is_on == on else UNKNOWN


def build() -> Agent:
    agent = Agent()
    agent.add_tool("set_led", set_led, read_state)
    return agent


run(build)
