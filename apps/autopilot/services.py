"""The kinds of service that an owner can choose."""

from dataclasses import dataclass

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _


@dataclass(frozen=True)
class Service:
    label: str | Promise
    protocol: str
    address: str
    is_local: bool = False


SERVICES = {
    "openai": Service(_("OpenAI, or one like it"), "openai_chat", "https://api.openai.com/v1"),
    "anthropic": Service("Anthropic", "anthropic_messages", "https://api.anthropic.com"),
    "ollama": Service("Ollama", "openai_chat", "http://localhost:11434/v1", is_local=True),
    "llamacpp": Service("llama.cpp", "openai_chat", "http://localhost:8080/v1", is_local=True),
}
