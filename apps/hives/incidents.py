"""What an owner should hear of: a quota that their app met, and work that was set aside."""

from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.formats.files import Json
from apps.hives.models import Hive, Incident
from apps.hives.quotas import quotas
from apps.projects.changes import touch
from apps.projects.models import Project
from apps.projects.scope import in_projects

Kind = Incident.Kind

KEPT_FOR = timedelta(days=7)
_NOTED_EVERY = timedelta(minutes=1)
_MOST_SHOWN = 10


def note(hive: Hive, kind: Kind, subject: str = "", kept: Json = None) -> None:
    """Record that something is happening. One row stands for every time, and is written at most once a minute."""
    now, same = timezone.now(), Incident.objects.filter(hive=hive.id, kind=kind, subject=subject)
    last = same.values_list("at", flat=True).first()
    if last is None:
        Incident.objects.create(project_id=hive.project_id, hive_id=hive.id, kind=kind, subject=subject, kept=kept)
        if kind == Kind.FAULT:
            # Not in this transaction, which holds the Hive's lock: a release takes the two in the other order.
            transaction.on_commit(partial(touch, hive.project_id), robust=True)
    elif now - last > _NOTED_EVERY:
        same.update(at=now)


def keep_aside(hive: Hive, envelope: Json) -> None:
    """Call it in the transaction that takes the Honey out of the inbox."""
    ours = {"project_id": hive.project_id, "hive_id": hive.id}
    Incident.objects.create(
        **ours, kind=Kind.SET_ASIDE, subject=ascii(envelope["honey"]["type"])[1:-1][:100], kept=envelope
    )


def forget_old() -> None:
    old = Incident.objects.filter(at__lt=timezone.now() - KEPT_FOR)
    calmed = set(old.filter(kind=Kind.FAULT).values_list("project", flat=True))
    old.delete()
    for project_id in calmed:
        touch(project_id)


def recent(project: Project) -> list[str]:
    """Plain sentences about the last week, the latest first. The caller checks who is asking."""
    with in_projects(project.id):
        found = Incident.objects.filter(at__gte=timezone.now() - KEPT_FOR).exclude(kind=Kind.FAULT)
        found = found.order_by("-at", "-id")
        latest: dict[tuple[str, str, str], str] = {}
        for hive, kind, subject, at in found.values_list("hive__kind", "kind", "subject", "at")[:1000]:
            where = _("%(when)s: %(what)s") if hive == Hive.Kind.LIVE else _("%(when)s, in the preview: %(what)s")
            parts = {"when": f"{at:%Y-%m-%d %H:%M} UTC", "what": _sentence(kind, subject)}
            latest.setdefault((hive, kind, subject), where % parts)
    return list(latest.values())[:_MOST_SHOWN]


def _sentence(kind: str, subject: str) -> str:
    sentences: dict[str, str] = {
        Kind.INSTRUCTIONS: _(
            "The app used up its share of the server's time, so people had to wait. If few were using it, ask for a "
            "change that makes it do less work."
        ),
        Kind.RECORDS: _(
            "The app could not store more: its limit is %(records)s records. Remove some, or ask whoever runs this "
            "Waggle to raise the limit."
        ),
        Kind.WAITING_RUNS: _(
            "The app could not start more: it may have %(waiting_runs)s things waiting. Ask for a change that lets "
            "them time out, or ask whoever runs this Waggle to raise the limit."
        ),
        Kind.WAITING_HONEY: _(
            "The app fell %(waiting_honey)s actions behind, so people were asked to try again. If this repeats, ask "
            "for a change that makes it do less work."
        ),
        Kind.SOCKETS: _(
            "The app was open in %(sockets)s tabs, so more people had to wait. Whoever runs this Waggle can raise the "
            "limit."
        ),
        Kind.HONEY_A_SECOND: _(
            "The app was sent more than %(honey_a_second)s actions a second, so people were asked to try again. "
            "Whoever runs this Waggle can raise the limit."
        ),
        Kind.RATION: _(
            "The app met one of its limits (%(subject)s), so some of what it tried was refused. Whoever runs this "
            "Waggle can raise the limit."
        ),
        Kind.SET_ASIDE: _(
            "An action (“%(subject)s”) made Waggle fail three times, so it was set aside and changed nothing. Tell "
            "whoever runs this Waggle."
        ),
        Kind.PUT_OFF: _(
            "Something that the app does at a set time made Waggle fail three times, so it was put off for an hour. "
            "Tell whoever runs this Waggle."
        ),
    }
    return sentences[kind] % ({name: f"{limit:,}" for name, limit in vars(quotas()).items()} | {"subject": subject})
