"""Asks a service which models it has. None of this uses any quota."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import httpx2

from apps.client.engine.services import SERVICES
from apps.client.engine.sources import Model, Source, change, sources
from apps.client.home import Home
from apps.llm.guard import TooLarge, guarded_client
from apps.llm.providers.errors import note_error, note_refusal
from apps.llm.providers.exchange import Reply, Trouble
from apps.signing.keyring import Unusable
from apps.wording import _

_SECONDS, _MOST_BYTES = 20, 20_000_000
# Groq's compound models run tools of their own.
_NOT_FOR_TEXT = re.compile(r"embed|whisper|tts|orpheus|guard|moderation|safety|rerank|ocr|compound", re.IGNORECASE)
_CONTEXTS = ("context_length", "context_window", "max_context_length", "max_model_len", "n_ctx")


class NoAnswer(Unusable):
    def __init__(self, source: Source, trouble: Trouble) -> None:
        if trouble in (Trouble.BAD_KEY, Trouble.FORBIDDEN):
            message = _("%(address)s refused the key. Copy it again, or make a new one.", address=source.address)
        elif trouble in (Trouble.UNREACHABLE, Trouble.TIMED_OUT):
            message = _(
                "%(address)s cannot be reached. Check that it is running, and the address.", address=source.address
            )
        else:
            message = _(
                "%(address)s gave no list of models. Check the address, which usually ends in /v1, or try later.",
                address=source.address,
            )
        super().__init__(message)
        self.trouble = trouble


def is_in_the_cloud(name: str) -> bool:
    """Ollama passes these on to its own servers."""
    return name.endswith((":cloud", "-cloud"))


def listed(source: Source) -> list[Model]:
    """Its text models. Of OpenRouter's, only those whose every price is zero. Raises NoAnswer."""
    match _fetch(source, "models"):
        case {"data": list(entries)}:
            named = [each for each in entries if isinstance(each, dict) and isinstance(each.get("id"), str)]
            return [_model(each, source) for each in named if _is_lendable(each, source)]
        case {"data": None}:
            return []
    raise NoAnswer(source, Trouble.BROKEN)


def openrouter_quota(source: Source) -> int | None:
    """This also tries the key, which its list of models does not need."""
    match _fetch(source, "key"):
        case {"data": {"free_model_daily_requests": {"limit": int(limit)}}}:
            return limit
    return None


def refresh(home: Home) -> None:
    """OpenRouter's free models come and go, and one may begin to cost. With no answer, the old list stands."""
    for source in sources(home):
        if source.service == "openrouter" and source.kind == "free":
            with suppress(NoAnswer):
                known = {model.name: model for model in source.models}
                found = [each for each in listed(source) if not source.only or each.name in source.only]
                change(home, source.name, models=tuple(known.get(each.name, each) for each in found))


def _part(entry: dict[str, Any], name: str) -> dict[str, Any]:
    return part if isinstance(part := entry.get(name), dict) else {}


def _is_free(prices: Any) -> bool:
    try:
        return bool(prices) and all(float(price) == 0 for price in prices.values())
    except (TypeError, ValueError):
        return False


def _is_lendable(entry: dict[str, Any], source: Source) -> bool:
    if source.service == "openrouter" and not _is_free(_part(entry, "pricing")):
        return False
    return bool(
        entry["id"].isprintable()
        and not _NOT_FOR_TEXT.search(entry["id"])
        and not (source.kind == "local" and is_in_the_cloud(entry["id"]))
        and _part(entry, "architecture").get("output_modalities", ["text"]) == ["text"]
        and _part(entry, "capabilities").get("completion_chat", True)
        and entry.get("active", True)
    )


def _model(entry: dict[str, Any], source: Source) -> Model:
    service, facts = SERVICES[source.service], entry | _part(entry, "meta") | _part(entry, "top_provider")
    figures = {name: value for name, value in facts.items() if isinstance(value, int) and value > 0}
    context = next((figures[name] for name in _CONTEXTS if name in figures), service.context)
    name = entry["id"].removeprefix("models/") if source.service == "gemini" else entry["id"]
    model = Model(name, min(context, service.most_context), service.tier)
    return replace(model, most_tokens=min(model.most_tokens, figures.get("max_completion_tokens", model.most_tokens)))


def _fetch(source: Source, path: str) -> Any:
    async def get() -> Any:
        headers = {"User-Agent": "Waggle"} | ({"Authorization": f"Bearer {source.key}"} if source.key else {})
        async with guarded_client(source.allowance, most_bytes=_MOST_BYTES) as http, asyncio.timeout(_SECONDS):
            return await http.get(f"{source.address}/{path}", headers=headers, timeout=_SECONDS)

    reply, body = Reply(), None
    try:
        response = asyncio.run(get())
    except (httpx2.HTTPError, TimeoutError, TooLarge) as error:
        note_error(error, reply)
    else:
        with suppress(ValueError, RecursionError):
            body = response.json()
        if response.is_success:
            return body
        note_refusal(response.status_code, response.headers, body, reply)
    raise NoAnswer(source, reply.trouble or Trouble.BROKEN)
