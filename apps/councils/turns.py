"""A turn as a card: taking it, giving it back, and answering it. Every door comes through here."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.councils.access import may_speak
from apps.councils.costs import spent_on
from apps.councils.drivers import driver_of
from apps.councils.models import COUNCIL, Exchange, Run, Turn
from apps.councils.runs import council_of, sitting
from apps.deliberation import journal
from apps.deliberation.council import Council, NotWanted
from apps.deliberation.replies import LONGEST_LINE
from apps.formats.text import legible
from apps.llm.providers.exchange import BYTES_PER_TOKEN
from apps.projects.changes import Refused
from apps.projects.scope import in_projects
from apps.wording.stored import translated

Door = Exchange.Door

LONGEST_REPLY = 100_000
LEASE = timedelta(minutes=15)


class Misread(Refused):
    """The answer and its cost are kept, and the turn is still open."""


def open_turns(run: Run) -> QuerySet[Turn]:
    with in_projects(run.project_id):
        return Turn.objects.filter(run=run, is_open=True)


def free_turns() -> QuerySet[Turn]:
    """Those in scope that a door may take."""
    leases = Exchange.objects.filter(turn=OuterRef("id"), outcome=Exchange.RUNNING, until__gt=timezone.now())
    return Turn.objects.filter(~Exists(leases), is_open=True, project__is_taken_down=False, project__is_paused=False)


def wanted_of(council: Council, turn: Turn) -> journal.Turn:
    for each in council.wanted.turns:
        if (each.round, each.seat) == (turn.round, turn.seat):
            return each
    raise NotWanted


def card_of(run: Run, turn: Turn, council: Council | None = None) -> str:
    """Raises NotWanted unless the turn is open."""
    council = council or council_of(run)
    with in_projects(run.project_id):
        return driver_of(run).card(council, wanted_of(council, turn))


def tokens_of(text: str) -> int:
    return -(-len(text.encode()) // BYTES_PER_TOKEN)


def is_barred(run: Run, council: Council, turn: Turn, model: str) -> bool:
    """The model searches the web by itself, as far as its name tells, and the seat has not been granted that."""
    return not driver_of(run).may_sit(council, turn.seat, model)


def hear(run: Run, council: Council, turn: Turn, text: str) -> str:
    return driver_of(run).hear(council, wanted_of(council, turn), text)


def answer_turn(*, run: Run, turn: Turn, by: User, text: str, model: str = "", door: str = Door.PASTE) -> Exchange:
    """The first answer to a turn counts, whoever holds it."""
    text = legible(text)
    if not text.strip() or len(text) > LONGEST_REPLY:
        raise Refused(_("A reply must have between 1 and %(n)d characters.") % {"n": LONGEST_REPLY})
    with sitting(run) as council:
        if not may_speak(by, run):
            raise Http404
        card = card_of(run, turn, council)
        if text.lstrip().startswith(card.partition("\n")[0]):
            raise Refused(
                _("That is the card itself. Paste the card into an AI chat, and paste the chat's reply here.")
            )
        if is_barred(run, council, turn, model):
            raise Refused(_("That AI searches the web, which this seat may not do. Give the card to another."))
        theirs = Exchange.objects.filter(turn=turn, by=by, door=door, outcome__in=[Exchange.RUNNING, Exchange.LAPSED])
        exchange = theirs.last() or Exchange(project=run.project, run=run, turn=turn, door=door, by=by, request=card)
        if door != Door.PERSON:
            if not exchange.pk and spent_on(run).calls >= run.most_calls:
                raise Refused(
                    _("This council has made all the calls that it may. Answer in your own words, or stop it.")
                )
            exchange.model = legible(model) or exchange.model
            exchange.tokens_in, exchange.tokens_out = tokens_of(exchange.request), tokens_of(text)
        exchange.answer, exchange.outcome, exchange.until = text, Exchange.ANSWERED, timezone.now()
        exchange.save()
        problem = hear(run, council, turn, text)
    if problem:
        raise Misread(f"{translated(problem)} {_('The card now says so too. Copy it again, into a new chat.')}")
    return exchange


def reply_to(
    *, run: Run, turn: Turn, by: User, text: str, model: str, is_own: bool, topic: str, door: str = Door.PASTE
) -> Exchange:
    """A person's own words need no grammar: with a topic they are a vote, and without one, evidence."""
    if not is_own:
        return answer_turn(run=run, turn=turn, by=by, text=text, model=model, door=door)
    if run.kind == COUNCIL and not text.startswith("!"):
        carried = next((each.topic for each in council_of(run).wanted.turns if each.round == turn.round), "")
        topic = "-".join(topic.lower().removeprefix("#").split())
        opening = f"!commit #{carried}" if carried else f"!propose #{topic}" if topic else "!evidence"
        text = " ".join([opening, "^1", *text.split()])
        if len(text) > LONGEST_LINE:
            raise Refused(_("A seat may say about %(n)d characters in a turn. Shorten it.") % {"n": LONGEST_LINE})
    return answer_turn(run=run, turn=turn, by=by, text=text, door=Door.PERSON)
