"""The page's shell, and the screens that ask one thing."""

from xml.etree.ElementTree import Element

from apps.client import projects
from apps.client.engine.web.markup import Child, tag
from apps.client.home import Home
from apps.signing.keyring import Unusable
from apps.wording import _, system_language

_LOGO = "/static/site/logo.svg"


def shell() -> Element:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        Element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", _("Your engine") + " · Waggle"),
        tag("link", rel="icon", href=_LOGO),
        tag("link", rel="stylesheet", href="/static/site/site.css"),
        tag("link", rel="stylesheet", href="/static/engine/engine.css"),
        tag("script", type="module", src="/static/engine/engine.js"),
    )
    brand = tag("a.brand", tag("img", src=_LOGO, alt="", width=28, height=28), "Waggle", href="/")
    stopped = _("The engine is not answering. Start it with “waggle bee”, and open the link that it prints.")
    main = tag(
        "main",
        tag("p.note.error", stopped, id="stopped", role="alert", hidden=""),
        tag("p.note.error", id="refused", role="alert", hidden=""),
        tag("noscript", _("This page needs JavaScript. Turn it on, or use “waggle engine” in a terminal.")),
        tag("div", id="view"),
    )
    bar = tag("header.bar", brand, tag("span.badge", _("On this computer")))
    return tag("html", head, tag("body", bar, main), lang=system_language())


def _alone(title: str, *children: Child) -> Element:
    return tag("section.card.alone", tag("h1", title), *children)


def locked() -> Element:
    return _alone(
        _("This page is locked"),
        tag("p", _("Open the link that “waggle bee” printed in your terminal. It is new at each start.")),
        tag("p.muted", _("Leave this tab open: it unlocks by itself once you have. Nobody else can open your engine.")),
    )


def confirmation(home: Home, link: str) -> Element:
    """It is made from the link alone. The site is not contacted."""
    back = tag("a.button.quiet", _("Back to your engine"), href="/")
    try:
        site, slug = projects.project_at(link)
    except Unusable as error:
        return _alone(_("This link cannot be joined"), tag("p.note.error", str(error)), back)
    facts = tag("dl.rights", tag("dt", _("Project")), tag("dd", slug), tag("dt", _("Site")), tag("dd", site))
    if any((each.site, each.slug) == (site, slug) for each in projects.chosen(home)):
        return _alone(_("You already help this project"), facts, back)
    warning = _(
        "Its cards are written by strangers, and go to the models that you lend. A card may try to mislead a model, "
        "or ask for something that its provider forbids. Join only a site and a project that you trust."
    )
    consequences = (
        _("That site learns your IP address, and the names of this computer and of the models that answer."),
        _("Your bee answers cards within your settings, and tests other people's code in a sandbox."),
        _("Your providers' keys stay on this computer."),
    )
    form = tag(
        "form.stack",
        Element("input", type="hidden", name="link", value=f"{site}/p/{slug}/"),
        # A site can open this page under a double click. A box and then a button cannot be pressed that way.
        tag("label.choice", Element("input", type="checkbox", name="agreed", required=""), _("I trust this project")),
        tag("p.row", tag("button", _("Join")), tag("a.button.quiet", _("Cancel"), href="/")),
        action="/act/join",
        data_then="/",
    )
    return _alone(
        _("Lend your AI to this project?"),
        facts,
        tag("p.note", warning),
        tag("ul.marks", *(tag("li", each) for each in consequences)),
        form,
        tag("p.muted", _("The site is not contacted until you press Join.")),
    )
