"""The pytest plugin, used from another project."""

import subprocess
import sys
from xml.etree import ElementTree

from panelctl.device import boards
from panelctl.virtual.board import VirtualBoard

THEIR_TESTS = """
import pytest

def test_dark(board, platform):
    assert list(board.converse("Go dark"))[-1]["status"] == "completed"

def test_that_fails(board, platform, rig):
    reply = platform.script(lambda: board.ask(rig.config.device_secret))
    reply.execute(executionToken="very-secret")
    board.wait("never", timeout=0.1)

def test_after_the_failure(board):
    assert board.status()["state"] == "ready"

def test_a_fault(virtual):
    virtual.set_fault("stuck")
"""


def test_a_board_is_flashed_and_tested_by_its_port_alone(tmp_path):
    project = tmp_path / "theirs"
    project.mkdir()
    (project / "test_theirs.py").write_text(THEIR_TESTS)
    with VirtualBoard(tmp_path / "board", boards.load("devkit-sh1106"), None) as virtual:
        options = [
            f"--panel-port={virtual.port}",
            "--panel-board=devkit-sh1106",
            "--panel-report=report",
        ]
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-rs",
            "--tb=short",
            "--junitxml=junit.xml",
            *options,
        ]
        printed = subprocess.run(
            command, cwd=project, capture_output=True, text=True, timeout=120
        ).stdout
    assert "1 failed, 2 passed, 1 skipped" in printed
    evidence = printed.partition("board and platform")[2]
    for expected in (
        "The last lines from the board",
        "-> toolCallSubmit",
        '"text": "(hidden)"',
        "needs a virtual",
    ):
        assert expected in evidence
    assert "very-secret" not in evidence
    assert ElementTree.parse(project / "junit.xml").find("testsuite").get("failures") == "1"
    assert [path.name for path in (project / "report").iterdir()] == ["test_that_fails.png"]
