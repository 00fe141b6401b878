"""What a library's release offers, a page at a time."""

import json

from django.core.paginator import Paginator

from apps.formats.app import App
from apps.formats.files import Json
from apps.formats.text import legible
from apps.goals.describing import described_bee
from apps.hives.models import Release
from apps.hives.programs import compiled

_A_PAGE, _LONGEST_SAMPLE = 30, 200


def _usage(app: App) -> str:
    """The shortest call that succeeds, as a program would make it."""
    calls = [(json.dumps(call["input"]), call["bee"]) for call in app.all("call").values() if "error" not in call]
    payload, bee = min(calls, key=lambda call: len(call[0]), default=("input", next(iter(app.contracts), "")))
    lines = [
        f'import {bee} from "./bees/{bee}/bee.js";',
        f"const payload = {payload if len(payload) <= _LONGEST_SAMPLE else 'input'};",
        f"const {{ resultHoney }} = await new {bee}().execute({{ payload }});",
        "console.log(resultHoney.payload);",
    ]
    return str(legible("\n".join(lines)))


def offering(release: Release, page: str | None) -> Json:
    app = compiled(release.project_id, release.id).app
    shown = Paginator(list(app.contracts), _A_PAGE).get_page(page)
    return {"page": shown, "bees": [described_bee(app, name) for name in shown], "usage": _usage(app)}
