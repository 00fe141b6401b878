"""An owner's records, and the files that visitors send."""

from functools import partial

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from apps.accounts.models import User
from apps.projects.models import Project
from tests.benchmarks.records import sheet
from tests.capabilities.photos import encoded
from tests.capabilities.test_files import Album
from tests.records.shop import ITEM, Shop, downloaded
from tests.releases.versions import version
from tests.swarm.building import client_of


def records(clock, scale):
    count = 1000 * scale
    shop, text, clock.size = Shop(), sheet(count), f"{count:,} records"
    client, api, data = shop.client, "/api/v1/projects/notes/", ("--data", clock.server.data)
    notes = f"{api}collections/notes/"
    ticket = clock.time("Preview a CSV file", "admin", lambda: shop.ticket(text))
    clock.time("Import a CSV file", "admin", lambda: shop.upload(text, ticket=ticket))

    def send(**fields):
        return client.post(f"{notes}import/", {"file": SimpleUploadedFile("a.csv", changed), **fields})

    changed = sheet(count, "Coffee").encode()
    ticket = clock.time("Preview a CSV file", "API", send).json()["ticket"]
    clock.time("Import a CSV file", "API", lambda: send(ticket=ticket))
    clock.read("List records", client, shop.url, f"{notes}records/")
    clock.read("Search records", client, f"{shop.url}?q=été+{count // 2}", f"{notes}records/?q=été+{count // 2}")
    new = {"content": {"id": "new", "text": "Milk"}}
    clock.time("Add a record", "API", lambda: client.post(f"{notes}records/", new, "application/json"))
    assert clock.time("Export a CSV file", "admin", lambda: shop.export("csv")).count(b"Coffee") == count
    clock.time("Download an app and its data", "admin", shop.zip)
    change = client.get(f"{notes}changes/").json()["results"][0]["id"]
    undo = partial(client.post, f"{notes}changes/{change}/", {}, "application/json")
    assert clock.time("Undo an import", "API", undo).json()["undone"] == count
    wider = ITEM | {"properties": ITEM["properties"] | {"price": {"type": "string"}}}
    priced = version(wider, migration="return { ...payload, price: String(payload.price) };", takes=ITEM)
    clock.command("Export an app and its data", "export", "notes", clock.folder / "notes", *data)
    clock.command("Import an app and its data", "import", clock.folder / "notes", "--slug", f"copy-{scale}", *data)
    clock.time("Publish with a migration", "service", lambda: shop.publish(priced))
    clock.time("Undo a release", "service", shop.undo)
    Project.objects.filter(slug="notes").update(slug=clock.name)


def uploads(clock, scale):
    side = round(400 * scale**0.5)
    photo, clock.size = encoded(Image.effect_noise((side * 2, side), 20).convert("RGB"), "JPEG"), f"{side * 2}×{side}"
    album, client = Album(slug=clock.name), client_of(User.objects.create(username="ann").username)
    url = f"/a/{album.slug}/files/"
    client.get(f"/a/{album.slug}/")

    def send():
        return client.post(url, {"name": "cat.jpg", "file": SimpleUploadedFile("file", photo)})

    file = clock.time("Upload a photo", "page", send, 3).json()
    assert clock.time("Fetch a photo", "page", lambda: downloaded(client.get(f"{url}{file['id']}")), 3)
