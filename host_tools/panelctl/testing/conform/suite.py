"""One run, from the device's login to a verdict on every rule."""

from panelctl import terminal
from panelctl.cloud.registry import Identity
from panelctl.cloud.reply import THEME_TOOL
from panelctl.device.config import DeviceConfig
from panelctl.errors import PanelError
from panelctl.testing.conform.audit import audit
from panelctl.testing.conform.examiner import Examiner, HaltError
from panelctl.testing.conform.findings import Findings, Result
from panelctl.testing.conform.prompts import Prompter
from panelctl.testing.conform.rules import Rule
from panelctl.testing.conform.scenarios import SCENARIOS
from panelctl.testing.conform.timing import Timing
from panelctl.testing.conform.watched_stage import WatchedStage


def run(
    config: DeviceConfig,
    prompter: Prompter,
    timing: Timing,
    *,
    listen: str | None = None,
    quick: bool = False,
) -> list[Result]:
    """The platform listens where the config says that the broker is, unless `listen` says."""
    if config.mqtt.tls:
        raise PanelError("The local platform runs without TLS here. Use a config with tls = false.")
    host = listen or config.mqtt.host
    with WatchedStage(Identity.of(config), host, config.mqtt.effective_port, timing) as stage:
        terminal.note(f"Waiting for {stage.device.identity.client_id} on {host}:{stage.port} ...")
        examiner = Examiner(stage, prompter, timing)
        halt = _play(examiner, quick)
    examiner.judge_calls()
    audit(examiner.findings, stage)
    if halt:
        _account_for(examiner.findings, halt)
    secrets = {*config.secrets(), *stage.execution_tokens()}
    return examiner.findings.results(secrets)


def _play(examiner: Examiner, quick: bool) -> HaltError | None:
    stall_breaks = Rule.ASKS
    lacks_tool = False
    try:
        examiner.wait_for_login()
        for scenario in SCENARIOS:
            if quick and scenario.slow_rules:
                examiner.findings.excuse(scenario.slow_rules, "Left out by --quick.")
            elif scenario.needs_tool and not examiner.has_theme_tool():
                lacks_tool = True
            else:
                terminal.note(f"{scenario.title} ...")
                stall_breaks = scenario.stall_breaks
                scenario.play(examiner)
    except HaltError as halt:
        halt.rule = halt.rule or stall_breaks
        return halt
    if lacks_tool:
        examiner.findings.excuse(Rule, f"The device's session does not declare {THEME_TOOL}.")
    return None


def _account_for(findings: Findings, halt: HaltError) -> None:
    assert halt.rule
    findings.excuse([halt.rule], str(halt))
    findings.excuse(Rule, "The run stopped before this.")
    if halt.rule is Rule.ASKS and findings.breaks_spec():
        findings.withdraw(Rule.ASKS)  # the other failure is the likely cause
    else:
        findings.failed(halt.rule, str(halt), *halt.evidence)
