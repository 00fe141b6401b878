"""Reads the database as the records of an export. It writes nothing and uses no key. Call these inside `snapshot`."""

import json
from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from uuid import UUID

from django.utils.translation import gettext as _

from apps.audit import exports
from apps.audit.anchors import Tree
from apps.audit.entries import SITE
from apps.audit.readers import Readers
from apps.audit.replays import sections_of
from apps.evidence.access import Given
from apps.evidence.state import live_release
from apps.formats.files import Json, Unusable
from apps.hives.models import Release
from apps.projects.models import Project
from apps.projects.scope import across_projects, in_projects
from apps.registry.models import Anchor, Body, Seal
from apps.registry.reading import anchored_heads, announced_keys, link_at, links_of, seal_record


def gather(slugs: Mapping[UUID, str], reader: Readers, given: Given = Given.NONE) -> Iterator[Json]:
    """`slugs` has the chains to give."""
    if not (founding := link_at(SITE, 1)):
        raise Unusable(_("The site's first entry is missing, so its keys are unknown and nothing can be checked."))
    seal, heads = Seal.objects.defer("key").first(), anchored_heads()
    tree = Tree(announced_keys().fingerprint, seal.salt if seal else "", heads.values(), wanted=slugs)
    opening = {"format": exports.FORMAT, "reader": reader.value, "founding": founding, "seal": seal_record(seal)}
    yield {"is": "opening", **opening, "anchors": tree.root}
    for chain, slug in slugs.items():
        head, (blind, path) = heads.get(chain), tree.proof(chain)
        anchor = head and {"number": head.number, "hash": head.hash, "blind": blind, "path": path}
        yield {"is": "chain", "chain": str(chain), "slug": slug, "anchor": anchor}
        yield from links_of(chain, reader)
        with across_projects() if chain == SITE else in_projects(chain):
            sections = {section.name: resolve_name(section.live)(chain) for section in sections_of(chain)}
            releases = [] if chain == SITE else _releases(chain, given)
            work = [] if given == Given.NONE else list(_work(chain, given))
        yield from work
        yield from exports.state_records(sections)
        for release in releases:
            with in_projects(chain):
                record = {"is": "files", "release": release.number, "files": release.files()}
            if len(exports.line_of(record)) <= exports.LONGEST_LINE:
                yield record


def _work(chain: UUID, given: Given) -> Iterator[Json]:
    for section in (each for each in sections_of(chain) if each.work):
        for work in resolve_name(section.work)(is_owner=given == Given.PUBLISHED):
            yield {"is": "work", "section": section.name, "work": work}


def _facts(chain: UUID, kind: str, name: str) -> Iterator[Json]:
    """A body that has been tampered with is passed over here, and named by the audit."""
    bodies = Body.objects.filter(entry__chain=chain, entry__kind=kind).order_by("-entry__number")
    for text in bodies.values_list("text", flat=True):
        try:
            yield json.loads(text)[name]
        except (ValueError, LookupError, TypeError):
            continue


def _releases(chain: UUID, given: Given) -> list[Release]:
    if given != Given.PUBLISHED:
        return [live] if given == Given.LIVE and (live := live_release()) else []
    numbers = dict.fromkeys(number for number in _facts(chain, "release.live", "release") if type(number) is int)
    return list(Release.objects.filter(number__in=list(numbers)[: exports.MOST_RELEASES]).defer("checks"))


def every_chain() -> dict[UUID, str]:
    """A project that vanished with no entry to say that it was deleted is among them, so that it is missed."""
    deleted = set(map(str, _facts(SITE, "project.deleted", "project")))
    anchored = (chain for chain in Anchor.objects.values_list("chain", flat=True) if str(chain) not in deleted)
    return {SITE: ""} | dict.fromkeys(anchored, "") | dict(Project.objects.values_list("id", "slug"))
