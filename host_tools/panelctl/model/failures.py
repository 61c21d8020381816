"""Why a model gave no reply, in a line that names the fix."""

import re
from http import HTTPStatus

import openai

from panelctl.cloud.exchange import hide
from panelctl.model.settings import KEY_VARIABLE, TIMEOUT_VARIABLE, ModelSettings

_LONGEST_QUOTE = 200
_BAD_KEY = r"(valid|incorrect) api.?key"  # some servers answer that with 400


class ModelError(Exception):
    """Its message names the fix. `reason` is the stable word that respDone carries."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class RequestRefusedError(ModelError):
    """The server would not take what it was sent, and that may be the history."""


def timed_out(settings: ModelSettings) -> ModelError:
    return ModelError(
        "modelTimeout",
        f"{settings.name} was silent for {settings.timeout_seconds:g} s. Ask again, choose a "
        f"smaller --model, or raise {TIMEOUT_VARIABLE}.",
    )


def cut_short() -> ModelError:
    return ModelError(
        "incompleteReply", "The model's reply broke off. Ask again, or see its server's log."
    )


def not_a_model(settings: ModelSettings) -> ModelError:
    return ModelError(
        "modelUnavailable",
        f"{settings.url} does not answer as a chat API. Check --model-url: most end in /v1.",
    )


def unreachable(settings: ModelSettings) -> ModelError:
    return ModelError(
        "modelUnavailable",
        f"Cannot reach {settings.url}. Start the model's server (for Ollama: ollama serve), or "
        "correct --model-url.",
    )


def explain(error: openai.APIError, settings: ModelSettings) -> ModelError:
    """Servers agree on few statuses, so some causes are known by their words alone."""
    status = error.status_code if isinstance(error, openai.APIStatusError) else None
    said = _quote(error, settings.key)
    name = settings.name

    def mentions(pattern: str) -> bool:
        return re.search(pattern, said.replace(name, ""), re.IGNORECASE) is not None

    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN) or mentions(_BAD_KEY):
        problem = "refused the key" if settings.key else "needs a key"  # it may quote part of it
        return ModelError(
            "modelKeyRefused", f"{settings.url} {problem}. Set {KEY_VARIABLE}, and start again."
        )
    if status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.PAYMENT_REQUIRED):
        return ModelError(
            "modelRateLimited",
            f"The model's rate limit or credit is used up ({status}). Wait and ask again, or "
            "check your account's quota.",
        )
    if mentions(r"support.*\b(tool|function)|\b(tool|function).*(support|requires --)"):
        return ModelError(
            "modelHasNoTools",
            f"{name} cannot call tools. Choose a --model that can. Its server said: {said}",
        )
    if mentions(r"\b(image|vision|multi-?modal)"):
        return ModelError(
            "modelCannotSee",
            f"{name} refused the image. Choose a --model that can see. Its server said: {said}",
        )
    if mentions(r"model.*(not found|not exist)|(unknown|invalid|no such) model"):
        return ModelError(
            "modelNotFound",
            f"{settings.url} has no model {name}. Correct --model, or run: ollama pull {name}",
        )
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
        return ModelError(
            "modelNotFound",
            f"{settings.url} answered {status}. Check --model, and --model-url: most end in /v1.",
        )
    if status and status < HTTPStatus.INTERNAL_SERVER_ERROR:
        return RequestRefusedError(
            "modelRefused",
            f"The model's server refused the request. Ask again, as a new chat. It said: {said}",
        )
    return ModelError(
        "modelUnavailable", f"The model's server failed. Ask again, or see its log. It said: {said}"
    )


def _quote(error: openai.APIError, key: str) -> str:
    """The server's own words, on one line. The key is hidden before the cut can split it."""
    said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
    return " ".join(hide(str(said or error.message), [key]).split())[:_LONGEST_QUOTE]
