"""What answers questions on the local platform. It is a few rules, and no language model."""

import asyncio
import re
from typing import Protocol

from panelctl.cloud.reply import THEME_TOOL, Outcome, Reply

_THEMES = {
    "dark": r"\b(?:dark|night)|深色|暗|黑|夜",
    "light": r"\b(?:light|bright|day\b)|浅色|亮|白",
}
_NOT_WANTED = r"(?:\bfrom|\bnot|n't|\btoo|\binstead of|从|不要|别|太)\s*(?:the |use |用|换成)?$"
_BY_ACTION = r"\baction\b|动作"
_PHOTO = r"\bphoto|拍照"
_STORY = r"\bstory\b|故事"
_WORDS_PER_SECOND = 40

_TEXTS = {  # English, Chinese
    "dark": ("The screen is dark now.", "已切换到深色主题。"),
    "light": ("The screen is light now.", "已切换到浅色主题。"),
    "failed": ("That did not work, and nothing was changed.", "没有成功，一切保持原样。"),
    "unknown": ("I could not confirm that. Please check the screen.", "无法确认结果，请查看屏幕。"),
    "photo": ("The photo is taken.", "拍照成功。"),
    "help": (
        "I am a few rules, not a language model. Ask me for the dark or light theme, or a story.",
        "我只是几条规则，不是语言模型。可以让我切换深色或浅色主题，或者讲个故事。",
    ),
    "story": (
        "A rhino kept a small screen by the river. Each dusk it asked for the dark theme, and each "
        "dawn for the light. It never took the screen's word for it: it always went and looked.",
        "河边住着一头犀牛，它有一块小小的屏幕。每到黄昏，它就换上深色主题；每到清晨，又换回浅色。"
        "它从不轻信屏幕的回答，总要亲自走过去看一看，确认颜色真的变了，才安心地去河里洗澡。",
    ),
}


class Responder(Protocol):
    async def respond(self, reply: Reply) -> None:
        """Answers `reply.question`. Returning completes the reply; a cancel cancels the task."""


class RuleResponder:
    async def respond(self, reply: Reply) -> None:
        question = reply.question.text
        theme = wanted_theme(question)
        if theme and _says(_BY_ACTION, question):
            outcome = await reply.call_action("device_action_send", "setTheme", {"theme": theme})
            topic = _report(reply, outcome, theme)
        elif theme:
            topic = _report(reply, await reply.call_tool(THEME_TOOL, {"theme": theme}), theme)
        elif _says(_PHOTO, question):
            topic = _report(
                reply, await reply.call_action("deviceTakePhoto", "takePhoto", {}), "photo"
            )
        else:
            topic = "story" if _says(_STORY, question) else "help"
            reply.feel("🙂")
        text = _TEXTS[topic][_says(r"[\u4e00-\u9fff]", question)]
        for piece in re.findall(r"[!-~]+ ?|.{1,2}", text):
            reply.stream(piece)
            await asyncio.sleep(1 / _WORDS_PER_SECOND if topic == "story" else 0)
        reply.say(text)


def wanted_theme(question: str) -> str | None:
    """The theme named last. After "not", "too" or "from", the other one is meant."""
    mentions = [
        (match.start(), theme)
        for theme, pattern in _THEMES.items()
        for match in re.finditer(pattern, question, re.IGNORECASE)
    ]
    if not mentions:
        return None
    position, theme = max(mentions)
    if _says(_NOT_WANTED, question[:position]):
        return "light" if theme == "dark" else "dark"
    return theme


def _says(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None


def _report(reply: Reply, outcome: Outcome, success: str) -> str:
    """Says only what the endpoint reported."""
    if outcome.status != "succeeded":
        reply.feel("😔", "sad")
        return outcome.status
    reply.feel("😎" if success == "dark" else "😊", "happy")
    reported = outcome.result.get("theme")
    return str(reported) if reported in ("dark", "light") else success
