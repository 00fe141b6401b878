"""The System Bee `web.search`, which asks the operator's search service. It speaks SearXNG's JSON API."""

import asyncio
import json

import httpx2
from django.conf import settings

from apps.deliberation.teams.shelf import WEB_SEARCH, Tool
from apps.formats.files import Json
from apps.llm.addresses import Allowance, entry_of
from apps.llm.guard import PrivateAddress, TooLarge, guarded_client
from apps.wording import english

LONGEST_QUERY, MOST_RESULTS, MOST_BYTES, SECONDS = 200, 6, 1_000_000, 15
_FIELDS = {"title": 200, "url": 400, "content": 500}

SEARCH = Tool(
    name=WEB_SEARCH,
    description="Searches the web, and gives the title, address and an excerpt of each of the first results",
    takes={
        "type": "object",
        "required": ["query"],
        "properties": {"query": {"type": "string", "maxLength": LONGEST_QUERY}},
    },
)


class ToolFailed(Exception):
    """Its text goes to the expert, in English."""


def search(given: Json) -> Json:
    query = given.get("query")
    if not isinstance(query, str) or not 0 < len(query.strip()) <= LONGEST_QUERY:
        raise ToolFailed(english("Give a “query” of up to %(n)s characters.", n=LONGEST_QUERY))
    if not settings.SEARCH_URL:
        raise ToolFailed(english("This site has no search service. Work without it."))
    try:
        response = asyncio.run(asyncio.wait_for(_ask(query), SECONDS))
    except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError, TooLarge, PrivateAddress):
        raise ToolFailed(english("The search service gave no usable answer. Work without it.")) from None
    if response.status_code == httpx2.codes.FORBIDDEN:
        raise ToolFailed(english("The search service refused. Its operator must add “json” to its formats."))
    try:
        found = json.loads(response.raise_for_status().content)["results"][:MOST_RESULTS]
        return {"results": [{key: str(each.get(key) or "")[:n] for key, n in _FIELDS.items()} for each in found]}
    except (httpx2.HTTPError, ValueError, RecursionError, LookupError, TypeError, AttributeError):
        raise ToolFailed(english("The search service gave no usable answer. Work without it.")) from None


async def _ask(query: str) -> httpx2.Response:
    # The operator chose this address, so it may be a private one. A redirect from it is not followed.
    allowance = Allowance.parse(entry_of(settings.SEARCH_URL))
    async with guarded_client(allowance, most_bytes=MOST_BYTES) as client:
        url = httpx2.URL(settings.SEARCH_URL).copy_merge_params({"q": query, "format": "json"})
        return await client.get(url, timeout=SECONDS)
