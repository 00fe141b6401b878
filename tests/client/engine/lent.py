"""Sources for tests, and a mock service that also lists its models."""

import json

from apps.client.engine import sources
from apps.client.engine.sources import Model, Source
from tests.llm import service


def lend(home, name="free", *models, kind="free", **fields):
    models = models or (Model("m", 100_000),)
    fields = {"address": "http://127.0.0.1:1/v1", "protocol": "openai_chat", "service": "custom"} | fields
    sources.keep(home, Source(name=name, kind=kind, models=models, **fields))


class _Handler(service._Handler):
    def do_GET(self):
        self.server.requests.append(self)
        status, body = self.server.pages.get(self.path, (404, {}))
        self.begin(status, {"Content-Type": "application/json"})
        self.wfile.write(json.dumps(body).encode())


class Catalogue(service.Service):
    def __init__(self):
        super().__init__()
        self.RequestHandlerClass, self.pages, self.address = _Handler, {}, f"{self.url}/v1"

    def lists(self, *entries):
        self.pages["/v1/models"] = 200, {"data": [{"id": each} if isinstance(each, str) else each for each in entries]}

    @property
    def prompts(self):
        return [each.body["messages"][0]["content"] for each in self.requests if each.command == "POST"]
