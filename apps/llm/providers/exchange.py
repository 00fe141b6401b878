"""What is sent to a model and what comes back, whatever the protocol."""

from dataclasses import dataclass, field
from enum import StrEnum

# A token is at least one byte, and a chat template adds a few of its own.
TEMPLATE_TOKENS = 200
# Code and JSON run at three or four bytes a token, so an estimate errs high.
BYTES_PER_TOKEN = 3
_MOST_BELIEVABLE = 100_000_000


class Trouble(StrEnum):
    CUT_OFF = "cut_off"
    DECLINED = "declined"
    RATE_LIMITED = "rate_limited"
    OVERLOADED = "overloaded"
    NO_CREDIT = "no_credit"
    BAD_KEY = "bad_key"
    FORBIDDEN = "forbidden"
    UNKNOWN_MODEL = "unknown_model"
    TOO_LONG = "too_long"
    BAD_REQUEST = "bad_request"
    TIMED_OUT = "timed_out"
    UNREACHABLE = "unreachable"
    BROKEN = "broken"
    REDIRECTED = "redirected"
    PRIVATE = "private"
    ABANDONED = "abandoned"


@dataclass(frozen=True)
class Question:
    protocol: str
    address: str
    key: str = field(repr=False)
    model: str
    text: str
    most_tokens: int

    @property
    def worst_case(self) -> tuple[int, int]:
        """Tokens in and out."""
        return len(self.text.encode()) + TEMPLATE_TOKENS, self.most_tokens


@dataclass
class Reply:
    """It fills as the stream arrives. `arrived` counts characters, reasoning included."""

    pieces: list[str] = field(default_factory=list)
    arrived: int = 0
    began: bool = False
    ended: bool = False
    tokens_in: int = 0
    tokens_out: int = 0
    trouble: Trouble | None = None
    detail: str = ""
    retry_after: float = 0
    is_for_today: bool = False

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def add(self, text: str | None, *, is_reasoning: bool = False) -> None:
        if isinstance(text, str):
            self.arrived += len(text)
            self.pieces += [] if is_reasoning else [text]

    def count(self, tokens_in: object, tokens_out: object) -> None:
        """Takes the service's own figures, where they are figures."""
        self.tokens_in = _believable(tokens_in) or self.tokens_in
        self.tokens_out = _believable(tokens_out) or self.tokens_out

    def spent(self, question: Question) -> tuple[int, int, bool]:
        """Tokens in and out, and whether that is an estimate. A model may write on after its stream has broken."""
        if not self.began and self.trouble not in (Trouble.TIMED_OUT, Trouble.ABANDONED):
            return 0, 0, False
        seen = -(-self.arrived // BYTES_PER_TOKEN)
        tokens_in = self.tokens_in or question.worst_case[0] // BYTES_PER_TOKEN
        tokens_out = self.tokens_out or (seen if self.ended else max(seen, question.most_tokens))
        return tokens_in, tokens_out, not (self.tokens_in and self.tokens_out)


def _believable(tokens: object) -> int:
    return tokens if isinstance(tokens, int) and 0 < tokens <= _MOST_BELIEVABLE else 0
