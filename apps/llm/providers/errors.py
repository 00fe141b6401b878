"""Reads a failed call. Both SDKs give an error the same `body` and `response`, so neither is imported here."""

import math
import re
import time
from collections.abc import Iterator, Mapping
from email.utils import mktime_tz, parsedate_tz

import httpx2

from apps.llm.guard import PrivateAddress
from apps.llm.providers.exchange import Reply, Trouble

_LONGEST_DETAIL = 400
_TELLING_RUN = 6
# A shorter key is a placeholder, such as “ollama”, which an answer may hold by chance.
_SHORTEST_SECRET = 12

# A status does not tell these apart: exhausted credit comes as a 400, a 402 or a 429. Codes, then wording.
_SIGNS = {
    Trouble.NO_CREDIT: "insufficient_quota|billing_error|credit.balance|(spend|usage)_limit|specified .*usage limits",
    Trouble.TOO_LONG: "context_length_exceeded|exceed_context_size|prompt is too long|maximum context length"
    "|request.too.large|exceed context limit|input token count.{0,20} exceeds",
    Trouble.UNKNOWN_MODEL: "model_not_found",
    Trouble.DECLINED: "content_filter|content_policy",
    Trouble.BAD_KEY: "invalid_api_key|api_key_invalid|pass a valid api key",
    # An error in mid-stream has no status of its own.
    Trouble.OVERLOADED: "overloaded",
    Trouble.RATE_LIMITED: "rate_limit_",
}
# OpenRouter's and Gemini's words for a quota that is spent until their midnight.
_DAILY = "free-models-per-day|RequestsPerDay"
_STATUSES = {
    401: Trouble.BAD_KEY,
    402: Trouble.NO_CREDIT,
    403: Trouble.FORBIDDEN,
    404: Trouble.UNKNOWN_MODEL,
    408: Trouble.TIMED_OUT,
    409: Trouble.OVERLOADED,
    413: Trouble.TOO_LONG,
    429: Trouble.RATE_LIMITED,
    504: Trouble.TIMED_OUT,
}
_CLASSES = {3: Trouble.REDIRECTED, 4: Trouble.BAD_REQUEST, 5: Trouble.OVERLOADED}


def note_error(error: Exception, reply: Reply) -> None:
    response, body = getattr(error, "response", None), getattr(error, "body", None)
    if response is None and body is None:
        reply.trouble, reply.detail = _without_an_answer(error)
        return
    status, headers = (200, {}) if response is None else (response.status_code, response.headers)
    note_refusal(status, headers, body, reply)


def note_refusal(status: int, headers: Mapping[str, str], body: object, reply: Reply) -> None:
    # Gemini wraps its error in a list, and says in it how long to wait.
    body = body[0] if isinstance(body, list) and body else body
    delay = re.search(r"'retryDelay': '([0-9]{1,6})", str(body))
    said = body.get("error", body) if isinstance(body, dict) else None
    by_sign = next((kind for kind, sign in _SIGNS.items() if re.search(sign, str(said)[:2000], re.IGNORECASE)), None)
    reply.trouble = by_sign or _STATUSES.get(status) or _CLASSES.get(status // 100, Trouble.BROKEN)
    message = said.get("message") if isinstance(said, dict) else said
    # Services quote a key that they refuse, in whole or in part.
    reply.detail = message if isinstance(message, str) and reply.trouble != Trouble.BAD_KEY else ""
    reply.retry_after = _retry_after(headers) or (int(delay[1]) + 1 if delay else 0)
    reply.is_for_today = bool(re.search(_DAILY, str(said)))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _without_an_answer(error: Exception) -> tuple[Trouble, str]:
    for cause in _causes(error):
        match cause:
            case PrivateAddress():
                return Trouble.PRIVATE, str(cause)
            case httpx2.ConnectError() | httpx2.ConnectTimeout():
                return Trouble.UNREACHABLE, ""
            case httpx2.TimeoutException() | TimeoutError():
                return Trouble.TIMED_OUT, ""
    return Trouble.BROKEN, ""


def _retry_after(headers: Mapping[str, str]) -> float:
    """In seconds. The header holds those or a date, and OpenAI adds one in milliseconds."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        try:
            date = parsedate_tz(headers[name])
            seconds = mktime_tz(date) - time.time() if date else float(headers[name]) / per_second
        except (KeyError, ValueError, OverflowError):
            continue
        if math.isfinite(seconds):
            return max(seconds, 0)
    return 0


def with_key_masked(answer: str, key: str) -> str:
    return answer.replace(key, "…") if len(key) >= _SHORTEST_SECRET else answer


def without_key(words: str, key: str) -> str:
    """A service's words, shortened, and less each one that holds part of the key or is a masked key."""
    run = min(_TELLING_RUN, len(key))
    parts = {"***", *(key[start : start + run] for start in range(len(key) - run + 1) if key)}
    kept = ("…" if any(part in word for part in parts) else word for word in words[: _LONGEST_DETAIL * 2].split())
    return " ".join(kept)[:_LONGEST_DETAIL]
