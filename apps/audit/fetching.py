"""Downloads an export from a server that may be broken or hostile, within bounds of size and time."""

import asyncio
import re
from typing import IO, NamedTuple

import httpx2

from apps.audit import exports
from apps.formats.files import Unusable
from apps.wording import _

MOST_SECONDS = 600
_PROJECT = re.compile(r"/(?:p|a|bee|join|api/v1/projects)/([\w-]{1,80})(?:/.*)?", re.ASCII)


class Address(NamedTuple):
    export: httpx2.URL
    slug: str
    """Empty for the site's own chain."""


def address_of(link: str) -> Address:
    """From the address of a project's page, or of the site."""
    refusal = Unusable(_("Give a project's address, such as https://waggle.example/p/NAME/, or the site's own."))
    try:
        url = httpx2.URL(link)
    except (httpx2.InvalidURL, ValueError):
        raise refusal from None
    found = _PROJECT.fullmatch(url.path)
    if not url.host or url.userinfo or (url.port or 0) > 65535 or not (found or url.path in ("/", "/hive/")):
        raise refusal
    path = f"/api/v1/projects/{found[1]}/registry/export/" if found else "/api/v1/registry/export/"
    return Address(url.copy_with(path=path, query=None, fragment=None), found[1] if found else "")


def _refusal(status: int) -> Unusable:
    reasons = {
        401: _("The site refused the token. Make a new one on your account page."),
        404: _("The site shows you no such project. For a private one, set WAGGLE_TOKEN and add --token."),
        429: _("The site is busy, or has given you too many exports in the last hour. Try again later."),
    }
    if 300 <= status < 400:
        return Unusable(_("The site sent the audit elsewhere, and it does not follow. Give the final address."))
    return Unusable(
        reasons.get(status) or _("The site answered with error %(status)s. Try again later.", status=status)
    )


async def _download(address: Address, token: str, with_files: bool, file: IO[bytes]) -> None:
    headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {token}"} if token else {})
    asked = {"files": with_files} if address.slug else {}
    async with (
        asyncio.timeout(MOST_SECONDS),
        httpx2.AsyncClient(timeout=httpx2.Timeout(None, connect=15)) as client,
        client.stream("POST", address.export, headers=headers, json=asked) as response,
    ):
        if response.status_code != 200:
            raise _refusal(response.status_code)
        # Raw, so that nothing small can unpack into something huge.
        async for chunk in response.aiter_raw():
            if file.tell() + len(chunk) > exports.MOST_BYTES:
                raise exports.too_large()
            file.write(chunk)


def fetch(address: Address, file: IO[bytes], *, token: str = "", with_files: bool = False) -> None:
    """Raises Unusable. The file is left at its start."""
    try:
        asyncio.run(_download(address, token, with_files, file))
    except TimeoutError:
        raise Unusable(_("The site took too long to send the export. Try again later.")) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        said = _("The export could not be fetched: %(cause)s. Check the address.", cause=str(error) or repr(error))
        raise Unusable(said) from None
    file.seek(0)
