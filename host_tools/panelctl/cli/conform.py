from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from panelctl import paths
from panelctl.cli.options import DEFAULT_CONFIG, ConfigFile
from panelctl.device import config as device_config
from panelctl.errors import PanelError
from panelctl.testing.conform import prompts, report, suite
from panelctl.testing.conform.timing import Timing


def command(
    config: ConfigFile = DEFAULT_CONFIG,
    listen: Annotated[
        str | None, Option(help="The address for MQTT. By default the config's mqtt.host.")
    ] = None,
    port: Annotated[
        str | None, Option(help="Prompt the device with `ask TEXT` on this serial port.")
    ] = None,
    prompt_command: Annotated[
        str | None,
        Option("--command", help="Prompt it by running this, with the question as last argument."),
    ] = None,
    wait: Annotated[int, Option(min=1, help="Seconds to wait for its login.")] = int(Timing.login),
    quick: Annotated[bool, Option("--quick", help="Skip the resend rules: 35 s less.")] = False,
    strict: Annotated[bool, Option("--strict", help="Let this project's choices count.")] = False,
    junit: Annotated[Path | None, Option(help="Write JUnit XML here.")] = None,
) -> None:
    """Test any device against the protocol. Without --port or --command, you prompt it."""
    settings = device_config.load(config)
    if junit:
        _clear(junit)
    with prompts.choose(port, prompt_command) as prompter:
        results = suite.run(settings, prompter, Timing(login=wait), listen=listen, quick=quick)
    report.print_text(results)
    if junit:
        paths.write_atomically(junit, report.junit(results, strict))
    if any(report.counts_against(result, strict) for result in results):
        raise Exit(1)


def _clear(junit: Path) -> None:
    """A bad path shows before the run, and an old report cannot pass for this run's."""
    if junit.exists() and not junit.is_file():
        raise PanelError(f"{junit} is no ordinary file. Give --junit another.")
    try:
        paths.write_atomically(junit, b"")
        junit.unlink()
    except OSError as error:
        raise PanelError(f"Cannot write {junit}: {error.strerror}. Give --junit another.") from None
