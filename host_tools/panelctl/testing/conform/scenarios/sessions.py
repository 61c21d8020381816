"""A session's start and end."""

from panelctl.testing.conform.examiner import Examiner


def first_question(examiner: Examiner) -> None:
    examiner.ask_early().finish()


def ended_session(examiner: Examiner) -> None:
    stage = examiner.stage
    stage.settle()
    stage.call(stage.device.sessions.terminate, "sessionExpired")
    examiner.ask().finish()
