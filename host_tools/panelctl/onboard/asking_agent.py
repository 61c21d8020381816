"""The agent for round trips: it asks again whenever a reply ends. DRAWS is set in front."""

from rhinopanel.agent import Agent


class NoDisplay:
    proof = "none"

    def set_theme(self, theme: str) -> bool:
        return True

    def show(self, part: str, text: str) -> None:
        pass


agent = Agent(None if DRAWS else NoDisplay())  # noqa: F821
while True:
    agent.step(1_000)
    if agent.state() == "ready":
        agent.ask("Switch to the dark theme, please.")
