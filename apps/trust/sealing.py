"""A guard's side of the API. static/lending does the same in a browser."""

import secrets
from collections.abc import Mapping
from typing import NamedTuple

from apps.formats.files import Json
from apps.signing import statements
from apps.signing.keys import PrivateKey
from apps.trust.verdicts import Verdict, commitment_of


class Sealed(NamedTuple):
    commit: dict[str, str]
    """The body of `PUT seats/{token}/`."""
    reveal: dict[str, str]
    """One of `reveals`. Keep it until its outcome is no longer `sealed`."""


def seal(key: PrivateKey, site: str, seat: Mapping[str, Json], failure: Json) -> Sealed:
    """`seat` is as the API gave it, and `failure` is what `apps.gate.jobs.run_job` gave for its job."""
    token, verdict = seat["token"], Verdict.on(failure, secrets.token_hex(16))
    commitment = commitment_of(token, verdict)
    signature = signature_of(key, site, project=seat["project"], token=token, commitment=commitment)
    return Sealed({"commitment": commitment, "signature": signature}, {"seat": token, **verdict._asdict()})


def signature_of(key: PrivateKey, site: str, *, project: str, token: str, commitment: str) -> str:
    statement = statements.verdict(site, project=project, seat=token, commitment=commitment)
    return str(statements.Signed(key.id, key.sign(statement)))
