import json
from typing import Annotated

from rich.table import Table
from typer import Option

from panelctl import terminal
from panelctl.bench import figures as benchmarks
from panelctl.bench.figures import Figures
from panelctl.cli.options import Json

# Each headline figure: the key of what it is made from, and whether the target is a floor.
_TARGETS = {
    "alloc_bytes_per_call": ("alloc_bytes_per_call", 0, False),
    "parse_speedup": ("parse_us", 5, True),
    "parse_speedup_large": ("parse_large_us", 5, True),
    "round_trip_ratio": ("round_trip_ms", 1, False),
    "round_trip_with_repaint_ratio": ("round_trip_with_repaint_ms", 0.33, False),
    "bus_frames_per_switch": ("bus_frames_per_switch", 1.02, False),
    "live_heap_bytes": ("live_heap_bytes", 48_000, False),
}
_HEAP_TARGET_64_BIT = 80_000


def command(
    port: Annotated[str | None, Option(help="Run what needs no desktop on this board.")] = None,
    as_json: Json = False,
) -> None:
    """Measure the agent beside stock umqtt.simple with json."""
    terminal.note("Measuring, for about half a minute ...")
    figures = benchmarks.on_board(port) if port else benchmarks.on_desktop()
    if as_json:
        print(json.dumps(figures, indent=2))
        return
    terminal.output.print(_headlines(figures))
    shown = {
        *_TARGETS,
        *(prefix + key for key, _, _ in _TARGETS.values() for prefix in ("", "baseline_")),
    }
    for key, value in figures.items():
        if isinstance(value, dict):
            terminal.say(
                f"{key}: " + ", ".join(f"{name} {each:.0f}" for name, each in value.items())
            )
        elif key not in shown:
            terminal.say(f"{key}: {_number(value)}")


def _headlines(figures: Figures) -> Table:
    table = Table("", "Result", "Target", "Ours", "Baseline", box=None)
    for key, (source, target, is_floor) in _TARGETS.items():
        if key not in figures:
            continue
        if key == "live_heap_bytes" and figures.get("pointer_bits") == 64:
            target = _HEAP_TARGET_64_BIT
        is_met = figures[key] >= target if is_floor else figures[key] <= target
        goal = f"{'>=' if is_floor else '<='} {target:,}{'' if is_met else ' MISS'}"
        unit = source.rpartition("_")[2] if source != key else ""
        sides = [
            f"{_number(figures[name])} {unit}"
            for name in (source, f"baseline_{source}")
            if name in figures
        ]
        table.add_row(key, _number(figures[key]), goal, *sides)
    return table


def _number(value: float) -> str:
    return (
        f"{value:,.0f}" if value >= 100 else f"{value:.4g}" if 1 <= value < 1.1 else f"{value:.3g}"
    )
