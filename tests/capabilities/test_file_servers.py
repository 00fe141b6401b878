"""Files on real servers: what a modified browser can send, and backups."""

import io
import secrets

import httpx2
import pytest

from apps.operations.backups.archive import Reader, Refused
from tests.apps import app_files
from tests.capabilities.photos import PRIVATE, phone_photo, with_files
from tests.operations.test_backup_files import repacked
from tests.server import Server, Tab

pytestmark = pytest.mark.slow


def request(tab, method, path="", server=None, **options):
    cookies = {each.name: each.value for each in tab.cookies}
    address = f"{(server or tab.server).url}{tab.setup['socket'].removesuffix('socket/')}files/{path}"
    return httpx2.request(method, address, cookies=cookies, trust_env=False, timeout=60, **options)


def upload(tab, content=None):
    headers = {"X-CSRFToken": tab.setup["files"]["token"]}
    return request(tab, "POST", files={"file": ("cat.jpg", content or phone_photo())}, headers=headers).json()


def test_no_frame_puts_another_persons_file_in_ones_own_record(server):
    slug = server.publish(with_files(access=PRIVATE))
    ann, bob = Tab(server, slug), Tab(server, slug)
    theirs, own = upload(ann), upload(bob)
    assert ann.do("GoHoney", file=theirs) is None
    for forged in (
        theirs,
        own | {"id": theirs["id"]},
        own | {"id": secrets.token_hex(16)},
        own | {"type": "text/html"},
    ):
        assert "not available" in bob.do("GoHoney", file=forged)
        assert "not available" in bob.do("GoHoney", more=[own, forged])
    # Neither looks like a file at the door, and the first would once the guest had read it.
    for disguised in (theirs | {"size": float(theirs["size"])}, theirs | {"extra": 1}):
        assert bob.do("GoHoney", file=disguised)
    assert bob.do("GoHoney", file=own) is None
    assert [each["file"] for each in bob.until(lambda: bob.feeds["notes"])] == [own]
    assert [request(bob, "GET", each["id"]).status_code for each in (own, theirs)] == [200, 404]
    assert request(bob, "POST", files={"file": ("cat.jpg", phone_photo())}).status_code == 403


def test_an_app_without_the_permission_has_nowhere_to_send_a_file_or_to_fetch_one(server):
    ann = Tab(server, server.publish(with_files()))
    file, plain = upload(ann), Tab(server, server.publish(app_files()), ann.cookies)
    headers = {"X-CSRFToken": ann.setup["files"]["token"]}
    assert request(plain, "POST", files={"file": ("cat.jpg", phone_photo())}, headers=headers).status_code == 404
    assert [request(each, "GET", file["id"]).status_code for each in (ann, plain)] == [200, 404]


def test_a_backup_restores_files_and_who_may_open_them(server, tmp_path):
    slug = server.publish(with_files(access=PRIVATE))
    ann, bob = Tab(server, slug), Tab(server, slug)
    file = upload(ann, phone_photo(2000, 1200))
    assert ann.do("GoHoney", file=file) is None
    backup = server.run("backup", "-", text=False).stdout
    with Server(tmp_path) as restored:
        assert restored.run("restore", "-", text=False, input=backup).returncode == 0
        restored.start()
        for path, begins in ((file["id"], b"\xff\xd8"), (f"{file['id']}?view", b"RIFF")):
            content = request(ann, "GET", path, restored).content
            assert content.startswith(begins)
            assert content == request(ann, "GET", path).content
        assert request(bob, "GET", file["id"], restored).status_code == 404
    stored, _content = next(Reader(io.BytesIO(backup)).files())
    with pytest.raises(Refused, match="damaged"):
        Reader(repacked(backup, f"files/{stored}", lambda content: content[:-1]))
