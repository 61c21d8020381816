"""What the platform grants every endpoint: who answers, which tools, and how long it waits."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from panelctl.cloud import requests
from panelctl.cloud.envelope import RefusalError
from panelctl.cloud.reply import THEME_TOOL
from panelctl.cloud.responder import Responder, RuleResponder

_THEME_REVISION = 1


@dataclass
class Policy:
    responder: Responder = field(default_factory=RuleResponder)
    reviewed_tools: set[str] = field(default_factory=lambda: {THEME_TOOL})
    tool_seconds: float = 60
    action_seconds: float = 5
    capability_seconds: float = 3600
    resume_seconds: float = 15

    def require_reviewed(self, tools: Iterable[requests.FrontendTool]) -> None:
        for tool in tools:
            fits_schema = tool.name != THEME_TOOL or tool.schema_revision == _THEME_REVISION
            is_listed = tool.name in self.reviewed_tools and tool.interaction_type == "action"
            if not (is_listed and fits_schema):
                raise RefusalError(
                    422, "unsupportedCapability", f"{tool.name} has not been reviewed as declared"
                )
