"""What is asked of the pool, which model may take it, and the call that is reserved for it."""

from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

from apps.client.engine.sources import Model, Source, Tier


@dataclass(frozen=True)
class Request:
    """`size` is the bytes of all that is sent, and `most_tokens` the asker's own limit on the answer.

    `model` is a `Choice.id` or a model's bare name; empty or `auto` is any. `allowed` is a project's `allowed_models`.
    """

    size: int
    is_personal: bool = False
    model: str = ""
    most_tokens: int | None = None
    tier: Tier = "economy"
    allowed: Any = None


@dataclass(frozen=True)
class Choice:
    """`most_tokens` is the longest answer that may be asked for. `source.key` is secret."""

    source: Source
    model: Model
    most_tokens: int

    @property
    def id(self) -> str:
        return f"{self.source.name}/{self.model.name}"

    @property
    def public_name(self) -> str:
        """For a site. llama.cpp may name a model by its whole path, which says who the person is."""
        name = self.model.name
        return PureWindowsPath(name).stem if name.endswith(".gguf") else name


@dataclass(frozen=True)
class Call:
    choice: Choice
    request: Request
    began: float
    reserved: float
