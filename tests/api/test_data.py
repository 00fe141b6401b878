"""The live app's records and runs."""

import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import MULTIPART_CONTENT

from tests.api.calling import Caller, downloaded
from tests.beekeeping.test_activity import Live

TASKS = "{}collections/tasks/"
TEA = {"title": "Tea \0 \ud800", "owner": "someone"}


def upload(caller, text, status=None, **fields):
    body = {"file": SimpleUploadedFile("tasks.csv", text.encode()), **fields}
    return caller.call("POST", f"{TASKS}import/", body, status, content_type=MULTIPART_CONTENT)


def test_a_record_is_added_corrected_and_removed_but_never_from_an_old_version(ann):
    first = ann.until("live").post(f"{TASKS}records/", 201, content=TEA)
    address = f"{TASKS}records/{first['place']}/"
    assert ann.get(address) == first and TEA.items() < first["content"].items()
    assert "title" in ann.post(f"{TASKS}records/", 400, content={"title": 3, "owner": ""})["message"]
    second = ann.call("PUT", address, {"content": TEA | {"title": "Milk"}, "version": first["version"]})
    assert second["content"] == first["content"] | {"title": "Milk"}
    assert ann.call("PUT", address, {"content": TEA, "version": first["version"]}, 409)["code"] == "stale"
    ann.call("DELETE", f"{address}?version={first['version']}", status=409)
    ann.call("DELETE", address)
    assert ann.get(address, 404) and ann.rows("{}collections/")[0]["count"] == 0

    removal, correction = (f"{TASKS}changes/{each['id']}/" for each in ann.rows(f"{TASKS}changes/"))
    assert ann.get(correction)["gone"] == 1 and ann.post(correction, 409)
    assert ann.get(removal)["ready_sample"] == [{"now": None, "then": second["content"]}]
    assert ann.post(removal) == {"undone": 1, "left": 0} and ann.get(address) == second
    ann.call("DELETE", correction)
    assert [each["kind"] for each in ann.rows(f"{TASKS}changes/")] == ["records.undone"]


def test_a_file_is_previewed_imported_paged_and_exported(ann):
    text = "title,owner\n" + "".join(f"Task {number},ann\n" for number in range(60))
    preview = upload(ann.until("live"), text)
    assert (preview["added"], preview["is_saved"], ann.rows(f"{TASKS}records/")) == (60, False, [])
    assert upload(ann, text + "Another,bob\n", 409, ticket=preview["ticket"])["code"] == "stale"
    assert upload(ann, "colour\nred\n", 400)["fields"]["file"]
    assert upload(ann, text, ticket=preview["ticket"])["is_saved"]

    page = ann.get(f"{TASKS}records/?q=task")
    rest = ann.get(page["next"].removeprefix("http://testserver"))
    titles = [each["content"]["title"] for each in page["results"] + rest["results"]]
    assert (titles, rest["next"]) == ([f"Task {number}" for number in reversed(range(60))], None)
    assert b"Task 59" in downloaded(ann.send("POST", f"{TASKS}export/", {"format": "csv"}))
    assert len(json.loads(downloaded(ann.send("POST", f"{TASKS}export/")))) == 60
    archive = zipfile.ZipFile(io.BytesIO(downloaded(ann.send("POST", "{}download/"))))
    assert f"{ann.slug}/data/tasks.json" in archive.namelist()


@pytest.mark.parametrize(("log", "replay"), [("summary", 409), ("detail", 200)])
def test_a_run_is_read_and_replayed_if_it_was_recorded_in_detail(db, log, replay):
    live = Live(log=log)
    live.send("GoHoney", text="A question")
    ann = Caller("ann", live.project.slug)
    (run,) = ann.rows("{}runs/")
    assert run["status"] == "waiting" and ann.rows("{}runs/?trouble=true") == ann.rows("{}runs/?of=preview") == []
    assert ann.get(f"{{}}runs/{run['id']}/")["timeline"][0]["steps"][0]["text"] == "Keep the question"
    assert ann.post(f"{{}}runs/{run['id']}/replay/", replay).get("is_the_same", False) == (replay == 200)
    assert ann.get("{}trouble/") == {"faults": [], "incidents": []} and ann.get("{}plan/")["hash"] is None
