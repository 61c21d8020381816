"""pytest fixtures for a board and its platform. Installing panelctl activates them.

Without --panel-port, each test gets a new virtual board.
"""

import json
import re
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from panelctl.errors import PanelError

if TYPE_CHECKING:  # pytest loads this file for every project in the environment
    from panelctl.device.console import BoardConsole
    from panelctl.testing.rig import Rig
    from panelctl.testing.stage import Stage
    from panelctl.virtual.board import VirtualBoard

_RIG = pytest.StashKey["Rig"]()
_NEEDS_VIRTUAL = (
    "needs a virtual board's faults or glass, and this board is known by its port alone"
)


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("panelctl").addoption
    add("--panel-port", help="Test the board on this serial port, after flashing it.")
    add("--panel-board", default="cyd", help="Its board name or file.")
    add("--panel-config", type=Path, help="Its device.toml. mqtt.host must be this computer.")
    add("--panel-no-flash", action="store_true", help="Test the board as it is.")
    add("--panel-report", type=Path, help="A folder for screenshots and the board's figures.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "virtual(**options): needs a virtual board, which the options describe"
    )


def pytest_runtest_setup(item: pytest.Item) -> None:
    needs_virtual = item.get_closest_marker("virtual") or "virtual" in getattr(
        item, "fixturenames", ()
    )
    if needs_virtual and item.config.getoption("panel_port"):
        pytest.skip(_NEEDS_VIRTUAL)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    rig = item.stash.get(_RIG, None)
    if rig and report.failed and report.when != "teardown":
        report.sections.append(("board and platform", rig.evidence()))
        if folder := item.config.getoption("panel_report"):
            rig.save_picture(folder / (re.sub(r"[^\w.-]+", "_", item.name)[:100] + ".png"))
    return report


@pytest.fixture(scope="session")
def _attached_rig(pytestconfig: pytest.Config) -> Iterator["Rig"]:
    from panelctl.testing.rig import attached_rig

    option = pytestconfig.option
    with ExitStack() as stack:
        try:
            flash = not option.panel_no_flash
            rig = stack.enter_context(
                attached_rig(
                    option.panel_port, option.panel_board, option.panel_config, flash=flash
                )
            )
        except PanelError as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
        yield rig


@pytest.fixture
def rig(request: pytest.FixtureRequest) -> Iterator["Rig"]:
    """The board and the platform together. The board may still be starting."""
    from panelctl.testing.rig import virtual_rig

    with ExitStack() as stack:
        if request.config.getoption("panel_port"):
            found = request.node.stash[_RIG] = request.getfixturevalue("_attached_rig")
            found.restore()
        else:
            options = {"board": request.config.getoption("panel_board")}
            for marker in reversed(list(request.node.iter_markers("virtual"))):
                options |= marker.kwargs
            found = request.node.stash[_RIG] = stack.enter_context(virtual_rig(**options))
        mark = found.platform.violations.mark()
        yield found
        violations = found.platform.violations.since(mark)
        assert not violations, "The platform found faults:\n" + "\n".join(map(str, violations))


@pytest.fixture
def board(rig: "Rig") -> "BoardConsole":
    """The board's serial console, with a session open."""
    rig.console.wait_until_ready()
    rig.console.skip_to_now()
    return rig.console


@pytest.fixture
def platform(rig: "Rig") -> "Stage":
    """The local platform that the board is connected to."""
    return rig.platform


@pytest.fixture
def virtual(rig: "Rig") -> "VirtualBoard":
    """The virtual board's faults, buttons and glass. Skips the test on a real one."""
    assert rig.virtual
    return rig.virtual


@pytest.fixture
def board_figures(pytestconfig: pytest.Config) -> Iterator[dict[str, Any]]:
    """What a test puts here is added to figures.json in the --panel-report folder."""
    figures: dict[str, Any] = {}
    yield figures
    if folder := pytestconfig.getoption("panel_report"):
        path = folder / "figures.json"
        earlier = json.loads(path.read_text()) if path.exists() else {}
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(earlier | figures, indent=2) + "\n")
