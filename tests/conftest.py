import functools

import pytest

from panelctl.virtual import interpreter


@functools.cache
def unix_port_has_raw_repl():
    return "True" in interpreter.run("-c", "import sys; print(sys.implementation[1] >= (1, 27))")


def pytest_runtest_setup(item):
    by_port = item.config.getoption("panel_port")
    if item.get_closest_marker("raw_repl") and not by_port and not unix_port_has_raw_repl():
        pytest.skip("needs the raw REPL, which this build of the unix port lacks")
