"""The engine at a glance. Each part stands alone, so a damaged file spoils only its own."""

import time
from collections.abc import Callable
from datetime import date, datetime
from xml.etree.ElementTree import Element

from apps.client import journal, projects, settings
from apps.client.engine.pool import Lent, Pool, when
from apps.client.engine.quotas import Left
from apps.client.engine.web.access import endpoint_key
from apps.client.engine.web.markup import Child, tag
from apps.client.engine.web.standings import Standings
from apps.client.home import Home
from apps.client.replies import one_line
from apps.formats.files import Json
from apps.signing.keyring import Unusable
from apps.wording import _

_ENTRIES, _MODELS_SHOWN = 12, 3
_MARKS = {"accepted": "", "rejected": ".failed", "unsent": ".failed", "lost": ".failed"}


def overview(pool: Pool, standings: Standings, doing: list[str], address: str) -> Element:
    home = pool.home
    left = (
        _part("lent", _("What you lend"), lambda: _lent(pool)),
        _part("tasks", _("Recent tasks"), lambda: _tasks(home)),
    )
    right = (
        _part("projects", _("Projects"), lambda: _projects(home)),
        _part("nectar", _("Nectar"), lambda: _nectar(home, standings)),
        _part("endpoint", _("Your own endpoint"), lambda: _endpoint(home, address)),
    )
    now = tag("section.card.now", tag("h1.eyebrow", _("Your engine")), *_safely(lambda: _now(pool, doing)), id="now")
    return tag("div.engine", now, tag("div.column", *left), tag("div.column", *right))


def _safely(draw: Callable[[], list[Child]]) -> list[Child]:
    try:
        return draw()
    except Unusable as error:
        return [tag("p.note.error", str(error))]


def _part(name: str, title: str, draw: Callable[[], list[Child]]) -> Element:
    return tag("section.card", tag("h2", title), *_safely(draw), id=name)


def _empty(words: str, *more: Child) -> Element:
    return tag("div.stack.empty", tag("p.muted", words), *more)


def _state(pool: Pool, allowed: settings.Settings, done: int) -> tuple[str, bool]:
    if allowed.is_paused:
        return _("Paused"), False
    if pool.is_personal_first:
        return _("Serving you first"), True
    if not projects.chosen(pool.home):
        return _("Waiting for a project"), False
    if end := allowed.quiet_until(datetime.now()):
        return _("Quiet until %(time)s", time=f"{end:%H:%M}"), False
    return (_("Done for today"), False) if done >= allowed.per_day else (_("Lending"), True)


def _now(pool: Pool, doing: list[str]) -> list[Child]:
    allowed, done = settings.load(pool.home), journal.tasks_today(pool.home)
    state, is_on = _state(pool, allowed, done)
    switch = tag(
        "form",
        Element("input", type="hidden", name="paused", value="no" if allowed.is_paused else "yes"),
        tag("button", _("Resume")) if allowed.is_paused else tag("button.quiet", _("Pause")),
        action="/act/pause",
    )
    title = tag("p.state", tag("span.hex" if is_on else "span.hex.off"), state, role="status")
    lines = [_("No new task is taken. Your own endpoint still answers.")] if allowed.is_paused else doing
    count = _("Tasks today: %(done)s of %(most)s", done=done, most=allowed.per_day)
    return [tag("div.row.spread", title, switch), *(tag("p", one_line(each)) for each in lines), tag("p.muted", count)]


def _lent(pool: Pool) -> list[Child]:
    by_source: dict[str, list[Lent]] = {}
    for each in pool.lent():
        by_source.setdefault(each.source, []).append(each)
    if not by_source:
        words = _("Nothing is lent yet. Add a free key, a local model or a subscription in a terminal:")
        return [_empty(words, tag("code", "waggle engine add --help"))]
    return [tag("ul.lines", *map(_source, by_source.values()))]


def _source(models: list[Lent]) -> Element:
    first, rest = models[0], models[_MODELS_SHOWN:]
    kinds = {"free": _("Free key"), "local": _("Local"), "paid": _("Paid key"), "subscription": _("Subscription")}
    more = tag("summary", _("More models: %(count)s", count=len(rest)))
    return tag(
        "li.stack.source",
        tag("div.row.spread", tag("h3", first.source), tag("span.badge", kinds[first.kind])),
        _calls(first.calls) if first.calls and not first.is_counted_by_model else None,
        _money(first.money) if first.money else None,
        None if first.calls or first.money else tag("small", _("No known limit")),
        tag("ul.marks", *map(_model, models[:_MODELS_SHOWN])),
        tag("details", more, tag("ul.marks", *map(_model, rest))) if rest else None,
    )


def _model(one: Lent) -> Element:
    passed, judged = one.record.passed, one.record.passed + one.record.failed
    aside = _("Set aside until %(time)s. %(cause)s", time=when(one.aside_until, time.time()), cause=one.aside)
    return tag(
        "li.aside" if one.aside else "li",
        one_line(one.model.name),
        tag("small", " · ", _("%(passed)s of %(count)s passed", passed=passed, count=judged)) if judged else None,
        tag("small.why", aside if one.aside_until else one.aside) if one.aside else None,
        _calls(one.calls) if one.calls and one.is_counted_by_model else None,
    )


def _calls(left: Left) -> Element:
    return _meter(_("Calls left today: %(left)s of %(whole)s", left=int(left.personal), whole=int(left.whole)), left, 0)


def _money(left: Left) -> Element:
    words = _("Budget left this month: %(left)s of %(whole)s", left=f"{left.personal:.2f}", whole=f"{left.whole:.2f}")
    return _meter(words, left, 2)


def _meter(words: str, left: Left, places: int) -> Element:
    share = _("The swarm may use %(amount)s", amount=f"{left.swarm:.{places}f}")
    bar = tag("progress", value=left.personal, max=left.whole or 1, aria_label=words)
    return tag("div.quota", bar, tag("small", words), tag("small", share))


def _tasks(home: Home) -> list[Child]:
    if not (entries := journal.latest(home, _ENTRIES)):
        return [_empty(_("No task yet. Each card and each verdict will be listed here."))]
    return [tag("ol.timeline", *map(_entry, entries))]


def _entry(entry: journal.Entry) -> Element:
    at = entry["at"][:16].removeprefix(f"{date.today()}T").replace("T", " ")
    facts = [at, *(one_line(str(entry[name])) for name in ("project", "role", "model") if entry.get(name))]
    mark = _MARKS.get(str(entry.get("status")), ".waiting")
    return tag(f"li{mark}", one_line(str(entry.get("sentence") or entry["kind"])), tag("small", " · ".join(facts)))


def _projects(home: Home) -> list[Child]:
    chosen = projects.chosen(home)
    field = Element("input", name="link", id="link", required="", autocomplete="off", inputmode="url")
    label = tag("label", _("Join by a project's link"), **{"for": "link"})
    return [
        tag("ul.lines", *map(_project, chosen))
        if chosen
        else _empty(_("No project is chosen, so your bee takes no work. Paste a project's link below.")),
        tag("form.joining", label, tag("div.row", field, tag("button.quiet", _("Continue"))), data_open="/join"),
    ]


def _project(one: projects.Chosen) -> Element:
    name = one_line(one.name).strip() or one.slug
    is_web = one.site.startswith(("http://", "https://"))
    link = tag("a", name, href=f"{one.site}/p/{one.slug}/", rel="noreferrer") if is_web else name
    private = tag("span.badge", _("Private")) if one.is_private else None
    return tag("li", tag("div.row.spread", link, private), tag("small", one.site))


def _nectar(home: Home, standings: Standings) -> list[Child]:
    if not (sites := {each.site: each for each in projects.chosen(home)}):
        return [_empty(_("Accepted work earns nectar. Join a project to begin."))]
    return [tag("ul.lines", *(_standing(site, *standings.at(one)) for site, one in sites.items()))]


def _standing(site: str, standing: Json | None, trouble: str) -> Element:
    parts: list[Child] = []
    if standing:
        grams, hundredths = divmod(int(standing["nectar"]) // 10, 100)
        amount = f"{grams:,}.{hundredths:02}".rstrip("0").removesuffix(".")
        held = [each["name"] for each in standing["trophies"] if each.get("count", 1)]
        trophies = [tag("span.badge", one_line(name)[:40]) for name in held[:12]]
        parts = [tag("p.grams", f"{amount}\N{NO-BREAK SPACE}g"), tag("p.row", *trophies) if trophies else None]
    elif not trouble:
        parts = [tag("p.muted", _("Asking the site…"))]
    where = f"{one_line(standing['name'])} · {site}" if standing else site
    return tag("li.standing", *parts, tag("small", where), tag("p.note.error", trouble) if trouble else None)


def _endpoint(home: Home, address: str) -> list[Child]:
    key = tag("details", tag("summary", _("Show the key")), tag("code", endpoint_key(home)), id="key")
    rows = {_("Address"): tag("code", f"{address}/v1"), _("Model"): tag("code", "auto"), _("Key"): key}
    return [
        tag("p.muted", _("Give these to any program that speaks OpenAI's API. Your requests come before the swarm's.")),
        tag("dl.rights", *(each for name, value in rows.items() for each in (tag("dt", name), tag("dd", value)))),
    ]
