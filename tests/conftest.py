import functools

import pytest

from panelctl.virtual import interpreter
from panelctl.virtual.computer import obstacle


@functools.cache
def unix_port_has_raw_repl():
    return "True" in interpreter.run("-c", "import sys; print(sys.implementation[1] >= (1, 27))")


def pytest_runtest_setup(item):
    if not item.get_closest_marker("raw_repl") or item.config.getoption("panel_port"):
        return
    if reason := obstacle():
        pytest.skip(reason)
    if not unix_port_has_raw_repl():
        pytest.skip("needs the raw REPL, which this build of the unix port lacks")
