"""Answers the takePhoto action later, from the product's own loop. Copy it as main.py."""

import time

from rhinopanel.agent import Agent

EXPOSURE_MS = 300


class Camera:
    """Stands for a real camera, and the upload that gives its picture a reference."""

    def __init__(self) -> None:
        self._count = 0
        self._started_at = 0

    def start(self) -> None:
        self._count += 1
        self._started_at = time.ticks_ms()

    def reference(self) -> str | None:
        done = time.ticks_diff(time.ticks_ms(), self._started_at) >= EXPOSURE_MS
        return "photo-%d" % self._count if done else None


camera = Camera()
waiting: list = []


def take_photo(action) -> None:
    """Returns at once, so the agent goes on while the camera works."""
    if waiting:
        action.fail(409, "cameraBusy")
    else:
        camera.start()
        waiting.append(action)


agent = Agent()
agent.add_action("takePhoto", take_photo)
while True:
    agent.step(20)
    reference = waiting and camera.reference()
    if reference:
        waiting.pop().succeed({"fileUri": reference})
