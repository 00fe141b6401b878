"""The services that Waggle knows by name. docs/engine.md gives the source of each figure."""

from typing import Literal, NamedTuple


class Service(NamedTuple):
    """`context` is assumed where the service gives none, and `most_context` is all that its free plan takes at once.

    `lends` matches the names of the models that are lent when the person names none.
    """

    kind: Literal["free", "local", "paid", "subscription"] | None
    address: str = ""
    protocol: Literal["openai_chat", "anthropic_messages", "tool"] = "openai_chat"
    tier: Literal["economy", "standard", "frontier"] = "economy"
    context: int = 32_000
    most_context: int = 10_000_000
    per_day: int | None = None
    is_counted_by_model: bool = False
    zone: Literal["UTC", "America/Los_Angeles"] = "UTC"
    lends: str = ".*"


SERVICES = {
    "openrouter": Service("free", "https://openrouter.ai/api/v1", per_day=50),
    "gemini": Service(
        "free",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        context=250_000,
        per_day=20,
        is_counted_by_model=True,
        zone="America/Los_Angeles",
        lends=r"gemini-[0-9.]+-flash(-lite)?",
    ),
    "groq": Service(
        "free", "https://api.groq.com/openai/v1", most_context=8000, per_day=1000, is_counted_by_model=True
    ),
    "mistral": Service("free", "https://api.mistral.ai/v1", lends=r"(mistral|codestral|devstral).*-latest"),
    "ollama": Service("local", "http://localhost:11434/v1", context=4096),
    "lmstudio": Service("local", "http://localhost:1234/v1", context=4096),
    "llamacpp": Service("local", "http://localhost:8080/v1", context=4096),
    "openai": Service("paid", "https://api.openai.com/v1", tier="standard", context=128_000),
    "anthropic": Service("paid", "https://api.anthropic.com", "anthropic_messages", tier="standard", context=200_000),
    "claude-code": Service("subscription", protocol="tool", tier="frontier", context=200_000, per_day=10),
    "gemini-cli": Service("subscription", protocol="tool", tier="frontier", context=200_000, per_day=20),
    "codex": Service("subscription", protocol="tool", tier="frontier", context=200_000, per_day=10),
    "custom": Service(None, context=8192),
}
