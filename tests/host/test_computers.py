"""What a real board needs works on Windows and a Mac. On Linux, what they lack is hidden."""

import os
import platform
import subprocess
import sys

import pytest

from panelctl import cli, toolchain
from panelctl.errors import PanelError
from support import ROOT, device_file, panelctl, panelctl_command
from support.desk import board_in

LINUX = sys.platform == "linux"


@pytest.fixture
def elsewhere(tmp_path):
    """Options for a process on such a computer, with Mosquitto on its PATH."""
    environment = {**os.environ, "XDG_DATA_HOME": str(tmp_path)}
    if LINUX:
        for name, first in (
            ("PYTHONPATH", ROOT / "tests/support/without_unix"),
            ("PATH", toolchain.mosquitto().parent),
        ):
            environment[name] = os.pathsep.join(filter(None, (str(first), os.environ.get(name))))
    return {"env": environment, "cwd": tmp_path}


def test_its_version_is_the_agents(rig):
    assert panelctl("--version").stdout.split() == ["panelctl", rig.console.status()["version"]]


def test_every_command_loads(elsewhere):
    printed = panelctl("--help", **elsewhere).stdout
    assert [name for name in cli.COMMANDS if name not in printed] == []


def test_a_command_for_a_board_loads_nothing_that_it_does_not_need():
    code = (
        "from panelctl import cli; cli.build(['flash', 'doctor']); import sys; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"panelctl.virtual", "openai", "aiohttp", "rattler", "littlefs"}.isdisjoint(loaded)


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", [["demo"], ["virtual", "--blank"], ["fault", "stuck"]], ids=" ".join
)
def test_what_needs_the_virtual_board_says_why_it_cannot(elsewhere, command):
    done = panelctl(*command, **elsewhere)
    assert (done.returncode, "needs Linux" in done.stderr) == (1, True)
    assert "Traceback" not in done.stderr


@pytest.mark.slow
def test_the_plugin_skips_what_needs_the_virtual_board(elsewhere, tmp_path):
    (tmp_path / "test_theirs.py").write_text("def test_it(board): pass")
    command = [sys.executable, "-m", "pytest", "-rs"]
    printed = subprocess.check_output(command, text=True, **elsewhere)
    assert ("1 skipped" in printed, "needs Linux" in printed) == (True, True)


@pytest.mark.slow
def test_the_local_platform_starts(elsewhere):
    code = (
        "from panelctl.testing.stage import Stage\nwith Stage() as platform: print(platform.port)"
    )
    assert int(subprocess.check_output([sys.executable, "-c", code], timeout=60, **elsewhere))


@pytest.mark.slow
@pytest.mark.raw_repl
def test_from_init_to_a_reply(elsewhere, tmp_path):
    def succeed(*arguments):
        done = panelctl(*arguments, **elsewhere)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    with board_in(tmp_path / "board") as virtual, device_file.reserved_port() as mqtt_port:
        succeed("init", "--ssid", "lab", "--host", "127.0.0.1", "--mqtt-port", mqtt_port)
        command = panelctl_command("serve", "--mqtt-port", mqtt_port, "--http-port", 0)
        with subprocess.Popen(command, stdout=subprocess.PIPE, **elsewhere) as serve:
            try:
                assert serve.stdout.readline()
                succeed("flash", "--port", virtual.port)
                succeed("doctor", "--port", virtual.port)
                assert "succeeded" in succeed("ask", "--port", virtual.port, "Go dark")
            finally:
                serve.terminate()
        (tmp_path / "test_theirs.py").write_text("def test_it(board): board.converse('Hello')")
        command = [sys.executable, "-m", "pytest", f"--panel-port={virtual.port}"]
        assert "1 passed" in subprocess.check_output(command, text=True, **elsewhere)


def test_a_mac_without_mosquitto_is_told_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(toolchain, "_MOSQUITTO_HOMES", ())
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(PanelError, match="brew install mosquitto"):
        toolchain.mosquitto()


@pytest.mark.skipif(not LINUX, reason="needs make")
def test_make_demo_installs_no_development_tools():
    command = ["make", "--dry-run", "--always-make", "demo"]
    planned = subprocess.check_output(command, cwd=ROOT, text=True)
    assert ("-e ." in planned, "[dev]" in planned) == (True, False)
