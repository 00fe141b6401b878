"""What a guard says, and the commitment that binds them to it before it is heard."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from apps.formats.files import Json

LONGEST_CASE = 100_000
SALT, COMMITMENT = re.compile("[0-9a-f]{32}"), re.compile("[0-9a-f]{64}")

_DEEPEST_CASE = 100


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


class Verdict(NamedTuple):
    salt: str
    """32 random hex digits."""
    case: str = ""
    """Empty to approve. To reject, the case that failed, as JSON text: text hashes alike in every language."""

    @classmethod
    def of(cls, said: "Verdict | Mapping[str, str]") -> "Verdict":
        return said if isinstance(said, Verdict) else cls(said["salt"], said.get("case", ""))

    @classmethod
    def on(cls, failure: Json, salt: str) -> "Verdict":
        """`failure` is what `run_job` gave."""
        case = json.dumps(failure["case"]) if failure else ""
        return cls(salt, case if len(case) <= LONGEST_CASE else "null")

    @property
    def case_hash(self) -> str:
        return self.case and _hash(self.case)


def commitment_from(token: str, salt: str, case_hash: str) -> str:
    """The registry holds a case only as its hash, so it holds none of a stranger's words."""
    return _hash(f"waggle verdict 1\n{token}\n{salt}\n{case_hash}")


def commitment_of(token: str, verdict: Verdict | Mapping[str, str]) -> str:
    """It names the seat, so nobody can copy another's."""
    said = Verdict.of(verdict)
    return commitment_from(token, said.salt, said.case_hash)


def _is_shallow(value: Json, room: int = _DEEPEST_CASE) -> bool:
    inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return room > 0 and all(_is_shallow(each, room - 1) for each in inside)


def case_in(text: str) -> Json:
    """None unless it is JSON in the shape of a case."""
    try:
        case = json.loads(text)
        json.dumps(case, allow_nan=False)
    except (ValueError, RecursionError):
        return None
    is_shaped = isinstance(case, dict) and {"input"} <= case.keys() <= {"input", "now", "then"}
    return case if is_shaped and _is_shallow(case) else None
