"""Fetches a round of the beacon from the operator's relays, which are trusted for nothing."""

import asyncio
import json
import logging

import httpx2
from django.conf import settings

from apps.chance import beacon

logger = logging.getLogger(__name__)

MOST_SECONDS = 4
_MOST_BYTES = 2000


async def _ask(relay: str, number: int) -> str:
    url, reply = f"{relay}/{beacon.CHAIN}/public/{number}", b""
    async with (
        asyncio.timeout(MOST_SECONDS),
        httpx2.AsyncClient(headers={"Accept-Encoding": "identity"}) as client,
        client.stream("GET", url) as response,
    ):
        response.raise_for_status()
        async for chunk in response.aiter_raw():
            if len(reply := reply + chunk) > _MOST_BYTES:
                raise ValueError("The reply is too long.")
    if not beacon.has_signed(number, signature := str(json.loads(reply)["signature"])):
        raise ValueError("The signature is not the beacon's.")
    return signature


def fetch(number: int) -> str | None:
    """The round's signature, verified, from the first relay that has it."""
    for relay in settings.BEACON_RELAYS:
        try:
            return asyncio.run(_ask(relay, number))
        except (
            httpx2.HTTPError,
            httpx2.InvalidURL,
            OSError,
            ValueError,
            LookupError,
            TypeError,
            RecursionError,
        ) as error:
            logger.warning("%s did not give round %s of the beacon: %r", relay, number, error)
    return None
