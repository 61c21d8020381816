"""The one kind of error that users see."""


class PanelError(Exception):
    """Its message names the cause and the fix."""


class WaitTimeoutError(PanelError):
    """Something that was waited for did not happen in time."""
