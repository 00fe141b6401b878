"""The words of commits and pull requests. They stay in the repository, so they are in English for every member.

Goals, names and models come from other people. None may start a line, or it could pass for a trailer.
"""

import re
import textwrap

from apps.audit.works import Work
from apps.client.bridge.site import Contents, Site
from apps.client.replies import one_line

_ADDRESS = re.compile(r"[A-Za-z0-9._+-]{1,64}@[A-Za-z0-9.-]{1,200}")
_SUBJECT = 72


def _name(text: str) -> str:
    """With nothing left that would mention someone, close an issue or skip a build."""
    return " ".join(re.sub(r"://|[^\w.:/+()-]", " ", text[:80]).split())


def _flat(text: str) -> str:
    return " ".join(one_line(text).split())


def _whole_subject(slug: str, work: Work) -> str:
    if work.is_release:
        return f"Release {work.facts['release']} of {slug}"
    return f"Cell {work.facts['cell']}: {_flat(work.facts['goal'])}"


def subject(slug: str, work: Work) -> str:
    whole = _whole_subject(slug, work)
    return whole if len(whole) <= _SUBJECT else whole[: _SUBJECT - 1].rstrip() + "…"


def mark(site: Site, work: Work) -> str:
    """The trailer by which a commit is found again, if its receipt was never sent."""
    return f"Waggle-Work: {site.project}/{work.number}"


def _unchecked(work: Work) -> str:
    paths = [] if work.is_release else work.facts["unchecked"]
    return f"No test ran on {_flat(', '.join(paths))}. The project's owner accepted that." if paths else ""


def commit_message(site: Site, work: Work, contents: Contents) -> str:
    first, whole = subject(site.slug, work), _whole_subject(site.slug, work)
    trailers = []
    for name, address in contents.authors:
        if _ADDRESS.fullmatch(address):
            trailers.append(f"Co-authored-by: {_name(name) or 'Someone'} <{address}>")
        elif _name(name):
            trailers.append(f"Waggle-Author: {_name(name)}")
    trailers += [f"AI-Model: {model}" for model in map(_name, contents.models) if model]
    trailers += [f"Waggle-Project: {site.page}", mark(site, work)]
    # GitHub and git both read trailers from the last paragraph, where a wrapped goal never is.
    goal = textwrap.fill(whole, _SUBJECT, initial_indent="> ", subsequent_indent="> ") if whole != first else ""
    return "\n\n".join(filter(None, [first, goal, _unchecked(work), "\n".join(dict.fromkeys(trailers))]))


def pull_request(site: Site, works: list[Work]) -> tuple[str, str]:
    """Its title and body. Later commits may join the branch, so neither claims to name them all."""
    title = f"Releases of {site.slug}" if works[0].is_release else f"{works[0].facts['branch']}, from {site.slug}"
    items = "\n".join(f"- {subject(site.slug, work)} {_unchecked(work)}".rstrip() for work in works)
    body = (
        f"Each commit is one piece of verified work. The branch begins with:\n\n{items}\n\n"
        f"Receipts are at {site.page}commits/. To check the commits against them, run this in a clone:\n\n"
        f"    git fetch\n    waggle audit {site.page} --clone .\n\n"
        "A commit that is added to this branch, or amended, fails that audit.\n"
    )
    return title, body
