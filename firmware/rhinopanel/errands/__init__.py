"""Rare jobs, each a program of its own that runs in place of the agent for one boot."""


def run_due(settings: dict, display: object) -> None:
    """Runs the errand that is due, if any, and then does not return."""
