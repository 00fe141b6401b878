"""What the audit compares with the entries. It tells nothing of a seat that the registry does not."""

from collections.abc import Iterator
from uuid import UUID

from apps.cells.models import Cell
from apps.formats.files import Json
from apps.guards.models import Result, Signature, Tally, Watch
from apps.identity.models import Key
from apps.signing.keys import to_text

MOST_RERUN = 200


def of_site(chain: UUID) -> Json:
    rows = Tally.objects.filter(chain=chain).order_by("person").values_list("person", "record", "is_benched")
    return {"records": list(map(list, rows))}


def of_project(chain: UUID) -> Json:
    signed = Signature.objects.all()
    results = Result.objects.order_by("number").values_list(
        "number", "cell__kind", "cell__subject", "standing", "approvals", "one_in", "is_closed"
    )
    terms = Watch.objects.exclude(one_in=None).values_list("one_in", "floor", "was_public").first()
    return of_site(chain) | {
        "terms": terms and list(terms),
        "results": [[number, Cell(kind=kind, subject=bee).label, *rest] for number, kind, bee, *rest in results],
        "keys": _as_text(Key.objects.filter(id__in=signed.values("key")).values_list("id", "public").iterator()),
        "signatures": _as_text(signed.values_list("seat__token", "value").iterator()),
    }


def _as_text(rows: Iterator[tuple[str, bytes | memoryview]]) -> Iterator[list[str]]:
    return ([name, to_text(bytes(raw))] for name, raw in rows)


def work(*, is_owner: bool) -> Iterator[Json]:
    """Only of results that no guard can sit on again, and for anyone but the owner only of each Bee's latest."""
    closed = Result.objects.filter(is_closed=True, **({} if is_owner else {"is_latest": True})).order_by("-number")
    for number, material, traps in closed.values_list("number", "material", "traps")[:MOST_RERUN].iterator(20):
        yield {"result": number, "material": material, "traps": traps}
