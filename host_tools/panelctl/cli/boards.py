import json

from rich.table import Table

from panelctl import terminal
from panelctl.cli.options import Json
from panelctl.device import boards


def command(as_json: Json = False) -> None:
    """List the boards that can be named with --board."""
    rows = [
        {
            "name": board.name,
            "title": board.title,
            "chip": board.chip,
            "controller": board.panel.controller,
            "width": board.panel.width,
            "height": board.panel.height,
            "proof": board.proof,
        }
        for board in map(boards.load, boards.names())
    ]
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    table = Table("Name", "Panel", "Proof", "Board", box=None)
    for column in table.columns[:3]:
        column.no_wrap = True
    for row in rows:
        panel = f"{row['width']}x{row['height']} {row['controller']}"
        table.add_row(str(row["name"]), panel, str(row["proof"]), str(row["title"]))
    terminal.output.print(table, soft_wrap=False)
