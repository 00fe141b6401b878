"""Reads a request for a chat completion, and bounds what it can cost."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from apps.client.engine.calls import Choice, Request
from apps.client.engine.web.faults import Fault
from apps.wording import _

Json = dict[str, Any]

# Any other could cost what was not reserved: a dearer tier, a web search, or a router's list of further models.
_PASSED = (
    *("messages", "tools", "tool_choice", "parallel_tool_calls", "functions", "function_call", "response_format"),
    *("temperature", "top_p", "stop", "seed", "frequency_penalty", "presence_penalty", "logit_bias"),
    *("logprobs", "top_logprobs", "reasoning_effort", "verbosity"),
)
# A picture's tokens have little to do with its bytes. It fills some context, and a paid one may be counted far higher.
_PICTURE_BYTES, _PAID_PICTURE_TOKENS = 5000, 50_000
_TEXTS = ("text", "refusal")
_Tokens = Annotated[int, Field(gt=0, lt=2**31)]


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    role: str
    content: str | list[_Part] | None = None


class _Tool(BaseModel):
    type: Literal["function", "custom"]


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class _Asked(BaseModel):
    model: str = "auto"
    messages: list[_Message] = Field(min_length=1)
    tools: list[_Tool] | None = None
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    max_tokens: _Tokens | None = None
    max_completion_tokens: _Tokens | None = None
    n: Literal[1] | None = None


@dataclass(frozen=True)
class Chat:
    asked: _Asked
    passed: Json
    """What a provider is sent, as it came."""
    size: int
    """The bytes of that, with its pictures."""

    @property
    def is_streamed(self) -> bool:
        return bool(self.asked.stream)

    @property
    def wants_usage(self) -> bool:
        return bool(self.asked.stream_options and self.asked.stream_options.include_usage)

    def request(self, *, is_paid: bool = False) -> Request:
        size = self.size + len(self._pictures) * (_PAID_PICTURE_TOKENS if is_paid else _PICTURE_BYTES)
        most_tokens = self.asked.max_completion_tokens or self.asked.max_tokens
        return Request(size - self._picture_bytes, is_personal=True, model=self.asked.model, most_tokens=most_tokens)

    def suits(self, choice: Choice) -> bool:
        """A subscription's tool takes one text. What a file or a sound will cost a paid key cannot be known."""
        kinds = {part["type"] for part in self._parts}.difference(_TEXTS)
        if choice.source.protocol == "tool":
            is_shaped = self.passed.get("response_format", {"type": "text"}) != {"type": "text"}
            return not (kinds or is_shaped or self.passed.get("tools") or self.passed.get("functions"))
        return choice.source.kind != "paid" or kinds <= {"image_url"}

    def as_one_text(self) -> str:
        turns = [(each.role, _words(each)) for each in self.asked.messages]
        if len(turns) == 1:
            return turns[0][1]
        said = "\n\n".join(f"<{role}>\n{words}\n</{role}>" for role, words in turns)
        return f"Write the assistant's next message in this conversation, and nothing else.\n\n{said}"

    @cached_property
    def _parts(self) -> list[Json]:
        contents = (each.get("content") for each in self.passed["messages"])
        return [part for content in contents if isinstance(content, list) for part in content]

    @cached_property
    def _pictures(self) -> list[Any]:
        return [part.get("image_url") for part in self._parts if part["type"] == "image_url"]

    @cached_property
    def _picture_bytes(self) -> int:
        return sum(map(_size, self._pictures))


def _words(message: _Message) -> str:
    content = message.content or ""
    return content if isinstance(content, str) else "\n".join(part.text for part in content)


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, allow_nan=False).encode(errors="backslashreplace"))


def read_chat(body: bytes) -> Chat:
    try:
        asked = _Asked.model_validate(given := json.loads(body), strict=True)
        passed = {name: given[name] for name in _PASSED if given.get(name) is not None}
        return Chat(asked, passed, _size(passed))
    except ValidationError as error:
        if place := ".".join(map(str, (first := error.errors()[0])["loc"])):
            message = _("“%(place)s” cannot be used: %(cause)s. Correct it.", place=place, cause=first["msg"])
            raise Fault(400, "invalid_value", message) from None
    except (ValueError, RecursionError):
        pass
    raise Fault(400, "invalid_json", _("The body is not a JSON object. Send one with “model” and “messages”."))
