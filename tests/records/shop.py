"""A live app whose notes have a field of every kind, and its owner in Beekeeping."""

import io

import pytest
from asgiref.sync import async_to_sync
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.formats.evolution import Type
from apps.projects.scope import in_projects
from apps.records.collection import access_collection
from apps.records.columns import Table
from apps.registry.models import Body
from tests.apps import FLAG, NUMBER, TEXT, TEXTS, shape
from tests.releases.live import Live
from tests.releases.versions import version
from tests.swarm.building import Page, client_of

ITEM = shape(
    "id",
    "text",
    id=TEXT,
    text=TEXT | {"maxLength": 100},
    price=NUMBER,
    done=FLAG,
    dueAt={"type": "integer"},
    size={"enum": ["small", "large"]},
    extras={"type": "array", "items": {"enum": ["gift", "rush"]}},
    tags=TEXTS,
    remark={"type": ["string", "null"]},
    box=shape(wide=NUMBER),
)
TABLE = Table(Type("Item", {"Item": ITEM}))
NINE = 1894006800000
"""2030-01-07 09:00 UTC."""


def downloaded(response):
    async def whole():
        return b"".join([chunk async for chunk in response.streaming_content])

    return async_to_sync(whole)()


class Shop(Live):
    def __init__(self):
        super().__init__()
        self.publish(version(ITEM))
        self.client = client_of("ann")
        self.url = f"/beekeeping/projects/project/{self.project.id}/data/notes/"

    @property
    def collection(self):
        return access_collection(self.project, "notes", self.owner)

    def link_to(self, name):
        with in_projects(self.project.id):
            return f"{self.url}record/{self.collection.with_ids([name])[name].added}/"

    def open(self, name):
        """Returns a function that sends the record's form as it was when opened, with some fields changed."""
        url = self.link_to(name)
        response = self.client.get(url)
        typed = {field.html_name: field.value() for field in response.context["form"]}
        typed["seen"] = response.context["seen"]
        return lambda changes: self.client.post(url, typed | changes)

    def upload(self, content, **fields):
        file = SimpleUploadedFile("notes.csv", content.encode() if isinstance(content, str) else content)
        return self.client.post(f"{self.url}import/", {"file": file, **fields})

    def ticket(self, content, **fields):
        return next(press["ticket"] for press in Page(self.upload(content, **fields)).presses if "ticket" in press)

    def bring_in(self, content, **fields):
        assert self.upload(content, ticket=self.ticket(content, **fields), **fields).status_code == 302

    def export(self, kind):
        return downloaded(self.client.post(f"{self.url}export/", {"format": kind}))

    def zip(self):
        return io.BytesIO(downloaded(self.client.post(self.url.replace("data/notes/", "download/"))))

    @property
    def registry(self):
        return [(body.entry.kind, body.text) for body in Body.objects.select_related("entry").order_by("entry")]


@pytest.fixture
def shop(db):
    return Shop()
