"""One answer of a model, put together from the chunks of its stream."""

import secrets
from dataclasses import dataclass, field

from pydantic import BaseModel

from panelctl.cloud import envelope
from panelctl.cloud.envelope import Message, RefusalError
from panelctl.model.text import well_formed

_THINKING_STARTS, _THINKING_ENDS = "<think>", "</think>"


# The openai library does not check what a server sends. These are the fields that are used.
class _Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _Fragment(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Delta(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_Fragment] | None = None


class _Choice(BaseModel):
    delta: _Delta | None = None
    finish_reason: str | None = None


class _Chunk(BaseModel):
    choices: list[_Choice] | None = None


@dataclass
class ToolCall:
    id: str
    name: str = ""
    arguments: str = ""  # JSON, if the model got it right

    def parse_arguments(self) -> Message:
        """As strictly as an envelope, which is where they go. Raises RefusalError."""
        return envelope.parse_json(self.arguments.strip().encode() or b"{}")


@dataclass
class Completion:
    calls: list[ToolCall] = field(default_factory=list)
    finish_reason: str | None = None
    size: int = 0  # one for each chunk and each character, so that no stream is endless
    _content: str = ""
    _reasoning: str = ""
    _open_calls: dict[int | None, ToolCall] = field(default_factory=dict)

    @property
    def text(self) -> str:
        """What is meant for the user so far. Some models think aloud first, between tags."""
        content = self._content.lstrip()
        if _THINKING_STARTS.startswith(content):
            return ""
        if content.startswith(_THINKING_STARTS):
            return content.partition(_THINKING_ENDS)[2].lstrip()
        return content

    def add(self, chunk: object) -> str:
        """Returns the new text. Raises ValueError for what is no chunk."""
        shown = len(self.text)
        self.size += 1
        for choice in _Chunk.model_validate(chunk, from_attributes=True).choices or ():
            self.finish_reason = choice.finish_reason or self.finish_reason
            delta = choice.delta or _Delta()
            self._content += self._take(delta.content or delta.refusal)
            self._reasoning += self._take(delta.reasoning_content)
            for fragment in delta.tool_calls or ():
                self._add_fragment(fragment)
        return self.text[shown:]

    def as_message(self) -> Message:
        """DeepSeek wants its reasoning back with the calls that it led to."""
        message: Message = {"role": "assistant", "content": self.text}
        if self.calls:
            message["tool_calls"] = [_describe(call) for call in self.calls]
            message |= {"reasoning_content": self._reasoning} if self._reasoning else {}
        return message

    def _add_fragment(self, fragment: _Fragment) -> None:
        call = self._open_calls.get(fragment.index)
        function = fragment.function or _Function()
        call_id, name = self._take(fragment.id), self._take(function.name)
        # Some servers give every call the same index, and some repeat the name in each fragment.
        if not call or (name and call_id not in ("", call.id)):
            call = ToolCall(call_id or f"call_{secrets.token_hex(6)}")
            self._open_calls[fragment.index] = call
            self.calls.append(call)
        if name != call.name:
            call.name += name
        call.arguments += self._take(function.arguments)

    def _take(self, text: str | None) -> str:
        self.size += len(text or "")
        return well_formed(text or "")


def _describe(call: ToolCall) -> Message:
    """Ollama and llama.cpp refuse a whole request over one call whose arguments are not JSON."""
    try:
        arguments = call.parse_arguments()
    except RefusalError:
        arguments = {}
    function = {"name": call.name, "arguments": envelope.encode(arguments).decode()}
    return {"id": call.id, "type": "function", "function": function}
