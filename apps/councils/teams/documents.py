"""A team's deliverable, as a page and as a file. A model wrote it, so it can hold no HTML and load no image."""

import re

from django.http import Http404, HttpResponse
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header
from django.utils.safestring import SafeString
from django.utils.text import slugify
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from apps.deliberation.teams.team import Team

KINDS = {"html": "text/html", "md": "text/markdown"}

_MOST_CELLS = 20_000
_LIVE = ("html_block", "html_inline", "image")


def _parser(text: str, **options: bool) -> MarkdownIt:
    """Short rows are padded, and each reference repeats its address, so a little text could fill memory."""
    blocks = (block.split("\n") for block in re.split(r"\n[ \t]*\n", text))
    cells = sum(len(lines) * max(line.count("|") for line in lines) for lines in blocks)
    return MarkdownIt("js-default", options).disable(["reference", *(["table"] if cells > _MOST_CELLS else [])])


def text_of(team: Team) -> str:
    """Before the merge it is the experts' own work, so that a run which stops early loses nothing."""
    parts = (f"# {each.expert.name}\n\n{each.work}" for each in team.active.values() if each.work)
    return team.document or "\n\n".join(parts)


def caution_for(team: Team) -> str:
    """Empty for a document that has passed its check."""
    if not team.document:
        return _("This is the experts' own work. It has not been merged or checked.")
    if unmet := [each["criterion"] for each in team.verdicts if not each["met"]]:
        return _("Unverified. The checker found these criteria unmet: %(criteria)s") % {"criteria": " · ".join(unmet)}
    is_delivered = team.ending and team.ending.outcome == "converged"
    return "" if is_delivered else _("This is a draft. It has not passed its check.")


def as_html(text: str, *, demoted: int = 0) -> SafeString:
    """`demoted` is how many levels of heading the page has above it."""
    parser = _parser(text, breaks=True).disable("image")
    tokens = parser.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + demoted, 6)}"
        elif token.type in ("th_open", "td_open") and (style := str(token.attrs.pop("style", ""))):
            token.attrs["class"] = style.removeprefix("text-align:")
        elif token.type == "table_open":
            token.attrs["tabindex"] = "0"
    return SafeString(parser.renderer.render(tokens, parser.options, {}))


def as_words(text: str) -> str:
    """Without its marks, on one line. A dot stands between paragraphs, headings and cells."""
    blocks = (token.children or () for token in _parser(text).parse(text))
    lines = ("".join(" " if each.type.endswith("break") else each.content for each in block) for block in blocks)
    return " · ".join(filter(None, lines)) or text


def as_markdown(text: str) -> str:
    """Other programs would run its HTML and fetch its images. If it has any outside code, all of them become text."""
    tokens = _parser(text, html=True).enable("reference").parse(text)
    if not any(each.type in _LIVE for token in tokens for each in (token, *(token.children or ()))):
        return text
    return re.sub(r"<(?=[A-Za-z/!?])", "&lt;", text).replace("![", "&#33;[")


def download(team: Team, kind: str) -> HttpResponse:
    if not (team.cast and (text := text_of(team))) or kind not in KINDS:
        raise Http404
    caution, title = caution_for(team), team.cast.title
    if kind == "html":
        text = render_to_string("councils/teams/file.html", {"title": title, "caution": caution, "body": as_html(text)})
    else:
        text = as_markdown(f"> {caution}\n\n{text}\n" if caution else f"{text}\n")
    name = content_disposition_header(True, f"{slugify(title, allow_unicode=True)[:60] or 'document'}.{kind}")
    return HttpResponse(text, f"{KINDS[kind]}; charset=utf-8", headers={"Content-Disposition": name or ""})
