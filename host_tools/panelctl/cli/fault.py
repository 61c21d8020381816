from typing import Annotated

from typer import Argument

from panelctl.cli.virtual import DEFAULT_FOLDER, Folder
from panelctl.virtual import control
from panelctl.virtual.computer import check_computer
from panelctl.virtual.panel import PanelFault


def command(
    fault: Annotated[PanelFault, Argument(case_sensitive=False)], folder: Folder = DEFAULT_FOLDER
) -> None:
    """Break a virtual board's panel, or mend it."""
    check_computer()
    control.send(folder, fault)
