"""Puts a page's own styles, pictures and modules inside it as data: addresses. Nothing is rewritten but addresses."""

import base64
import json
import mimetypes
import posixpath
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles import finders

_ADDRESS = re.compile(r'(?<=\s)((?:data-)?src|href)="(/[^"]*)"')
_MODULE = re.compile(r'<script type="module" src="([^"]*)"></script>')
_IMPORT = re.compile(r'(\bfrom |^import |(?<=\s)import\()"(\.\.?/[^"]+)"', re.MULTILINE)
_WORKER = re.compile(r'new URL\("([^"]+)", import\.meta\.url\)')
_CHARSET = '<meta charset="utf-8">'
_SCRIPT = "text/javascript"


def data_address(content: bytes | str, media_type: str) -> str:
    raw = content.encode() if isinstance(content, str) else content
    return f"data:{media_type};base64,{base64.b64encode(raw).decode()}"


def _static(name: str) -> bytes:
    path = finders.find(name)
    assert isinstance(path, str), name
    return Path(path).read_bytes()


def _linked(name: str, address_of: Callable[[str], str]) -> str:
    """A data: address has no folder, so nothing in the module may be relative."""

    def beside(relative: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))

    source = _IMPORT.sub(lambda found: f'{found[1]}"{address_of(beside(found[2]))}"', _static(name).decode())
    return data_address(_WORKER.sub(lambda found: f'"{_nested(beside(found[1]))}"', source), _SCRIPT)


def _nested(name: str) -> str:
    """For a worker, which has no import map."""
    return _linked(name, _nested)


def inlined(html: str, *, policy: str, nonce: str, served: Mapping[str, str], instead: Mapping[str, str]) -> str:
    """`served` has the data: address of whatever is not a static file, and `instead` swaps modules by their names."""
    imports: dict[str, str] = {}

    def mapped(name: str) -> str:
        if name not in imports:
            imports[name] = ""
            imports[name] = _linked(instead.get(name, name), mapped)
        return name

    def module(found: re.Match[str]) -> str:
        return f'<script type="module">import "{mapped(found[1].removeprefix(settings.STATIC_URL))}";</script>'

    def attribute(found: re.Match[str]) -> str:
        name = found[2].removeprefix(settings.STATIC_URL)
        return f'{found[1]}="{served.get(found[2]) or data_address(_static(name), str(mimetypes.guess_type(name)[0]))}"'

    html = _ADDRESS.sub(attribute, _MODULE.sub(module, html))
    head = f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    head += f'<script type="importmap">{json.dumps({"imports": imports})}</script>'
    return html.replace(_CHARSET, _CHARSET + head, 1).replace("<script ", f'<script nonce="{nonce}" ')
