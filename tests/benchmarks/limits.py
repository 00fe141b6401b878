"""Sends a real server far more than each stated limit allows, and measures what it spends on refusing."""

import io
import json
import re
import resource
import zipfile
from contextlib import suppress
from pathlib import Path

import httpx2
import psutil
from PIL import Image
from websockets.exceptions import ConnectionClosed

from tests.apps import SAMPLES
from tests.server import Server, Tab

MB = 1_000_000
MEMORY_CAP, SECONDS_CAP = 2000 * MB, 120


def _zipped(name, content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


def _blank_picture(side):
    Image.new("1", (side, side)).save(picture := io.BytesIO(), "PNG")
    return picture.getvalue()


def _cases(server, owner, wall, photos):
    """Each gives the status of its refusal."""
    project = f"/api/v1/projects/{owner.post('/api/v1/projects/', json={'goal': 'A chat room'}).json()['slug']}/"
    live, card = f"/api/v1/projects/{wall}/", owner.get(f"{project}card/").json()["id"]

    def post(path, **body):
        return owner.post(path, json=body).status_code

    def raw(body):
        headers = {"Content-Type": "application/json"}
        return owner.post("/api/v1/projects/", content=body, headers=headers).status_code

    def send(path, name, content):
        return owner.post(path, files={"file": (name, content)}).status_code

    def paste(text):
        return post(f"{project}answers/", card=card, text=text)

    def records(content):
        return send(f"{live}collections/messages/import/", "a.txt", content)

    def council(manifest):
        return post(f"{live}councils/", question="Which?", files={"hive.json": manifest})

    def honey(value):
        tab = Tab(server, wall)
        with suppress(ConnectionClosed):
            tab.socket.send(f'{{"type":"honey","id":1,"honey":{{"type":"PostHoney","payload":{{"text":{value}}}}}}}')
            return 400 if tab.reply_to(1)["error"] else 200
        return 413

    return {
        "sentence of 10 MB": lambda: post("/api/v1/projects/", goal="a " * 5 * MB),
        "preference of 10 MB": lambda: post("/api/v1/me/preferences/", text="a " * 5 * MB),
        "answer of 10 MB": lambda: paste("a " * 5 * MB),
        "answer of 30,000 files": lambda: paste("".join(f"// file: a{n}.json\n{{}}\n" for n in range(30_000))),
        "answer 900,000 deep": lambda: paste("// file: plan.json\n" + "[" * 900_000),
        "body of 40 MB": lambda: raw(b" " * 40 * MB),
        "body of 100 MB": lambda: raw(b" " * 100 * MB),
        "body 10 million deep": lambda: raw(b"[" * 10 * MB),
        "body of 7 million numbers": lambda: raw(b'{"goal":[' + b"1," * 7 * MB + b"1]}"),
        "body of 5 million objects": lambda: raw(b'{"goal":[' + b"{}," * 5 * MB + b"1]}"),
        "import of 60 MB": lambda: records(b"id\n" + b"a" * 60 * MB),
        "import of 20 million rows": lambda: records(b"id\n" + b"a\n" * 20 * MB),
        "import of a million columns": lambda: records(b"id\n" + b"a," * MB),
        "import of 2 million JSON records": lambda: records(b"[" + b'{"id":"a","n":1},' * 2 * MB + b"{}]"),
        "Skill of 10 MB": lambda: send(f"{project}skills/versions/", "SKILL.md", b"a" * 10 * MB),
        "Skill that unzips to 200 MB": lambda: send(
            f"{project}skills/versions/", "a.zip", _zipped("SKILL.md", b"a" * 200 * MB)
        ),
        "council of 10 MB": lambda: council(" " * 10 * MB),
        "council of 600,000 values": lambda: council(json.dumps({"seats": [1] * 600_000})),
        "upload of 60 MB": lambda: send(f"/a/{photos}/files/", "a.jpg", bytes(60 * MB)),
        "picture of 400 million pixels": lambda: send(f"/a/{photos}/files/", "a.png", _blank_picture(20_000)),
        "Honey of 500,000 numbers": lambda: honey(f"[{'1,' * 500_000}1]"),
        "Honey 500,000 deep": lambda: honey("[" * 500_000 + "]" * 500_000),
        "frame of 20 MB": lambda: honey(f'"{"a" * 20 * MB}"'),
    }


def _peak_mb(process):
    """Since it was last asked."""
    folder = Path(f"/proc/{process.pid}")
    peak = int(re.search(r"VmHWM:\s*(\d+)", (folder / "status").read_text())[1]) // 1000
    (folder / "clear_refs").write_text("5")
    return peak


def run(scratch):
    figures = {}
    with Server(scratch) as server, httpx2.Client(base_url=server.url, trust_env=False, timeout=SECONDS_CAP) as owner:
        wall, photos = server.publish(SAMPLES / "wall"), server.publish(SAMPLES / "photos")
        owner.get(server.start().sign_in_link)
        owner.headers["X-CSRFToken"] = owner.cookies["csrftoken"]
        process = psutil.Process(server.process.pid)
        resource.prlimit(process.pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        for name, case in _cases(server, owner, wall, photos).items():
            _peak_mb(process)
            before, held = sum(process.cpu_times()[:2]), _peak_mb(process)
            status = case()
            cpu = round(sum(process.cpu_times()[:2]) - before, 2)
            figures[name] = {"status": status, "cpu_s": cpu, "added_mb": _peak_mb(process) - held}
            print(name, figures[name], flush=True)
    return {
        "not_refused": [name for name, each in figures.items() if not 400 <= each["status"] < 500],
        "worst_cpu_s": max((each["cpu_s"], name) for name, each in figures.items()),
        "worst_added_mb": max((each["added_mb"], name) for name, each in figures.items()),
        "cases": len(figures),
    }
