"""Waggle, installed outside the checkout. It needs the package index, so pytest runs it only when named:

uv run pytest -n0 tests/operations/installed.py
"""

import json
import os
import re
import shutil
import subprocess
import sys
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import anyio
import pytest
from mcp import Client, StdioServerParameters

from apps.cli.startup import migrate
from apps.lending.wheel import own_wheel
from tests.hives.previewed import inside
from tests.lending.site import with_cards
from tests.lending.test_wheel import command_in
from tests.server import ROOT, Server, Tab, write_app

UV = os.environ.get("UV") or shutil.which("uv")
PAGES = ["/", "/create/", "/a/chat/", "/frame/", "/beekeeping/", "/accounts/", "/api/v1/docs/"]


def run(*words, cwd, **options):
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(UV, "build", "--wheel", "--out-dir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of the files as they are now, so that uncommitted work is tested too."""
    git = ["git", "--git-dir", folder / "waggle.git", "--work-tree", ROOT, "-c", "user.name=test", "-c", "user.email="]
    run("git", "init", "--bare", "waggle.git", cwd=folder)
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "commit", "--no-gpg-sign", "--message", "Waggle", cwd=ROOT)
    return f"git+{(folder / 'waggle.git').as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_works(source, tmp_path):
    run(UV, "venv", "venv", cwd=tmp_path)
    python, site = tmp_path / "venv/bin/python", Server(tmp_path, PYTHONPATH="")
    run(UV, "pip", "install", "--python", python, source(tmp_path), cwd=tmp_path)
    assert run(python, "-I", "-c", "import apps; print(apps.__file__)", cwd=tmp_path).startswith(str(tmp_path))
    site.program, site.folder = [python.with_name("waggle")], tmp_path
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

    def read(address, **headers):
        with browser.open(Request(urljoin(site.url, address), headers=headers)) as answer:
            return answer.read().decode(errors="replace")

    with site.start("demo"):
        read(site.sign_in_link)
        files = {found for page in PAGES for found in re.findall(r'(?:src|href)="(/static/[^"]+)"', read(page))}
        assert {"/static/site/site.css", "/static/hive/shell.js"} <= files
        assert all(map(read, [*files, "/static/guest/allowed.js", "/words.js"]))
        ann, bob = Tab(site, "chat"), Tab(site, "todo")
        assert all(map(read, [ann.setup["bundle"], *ann.setup["engine"].values()]))
        assert bob.do("AddTaskHoney", text="Water the plants") is None
        assert [task["text"] for task in bob.until(lambda: bob.feeds["tasks"])] == ["Water the plants"]
        heading = re.search("<h1.*?</h1>", read("/create/", **{"Accept-Language": "zh-CN"}), re.S)[0]
        assert "Traceback" not in site.log.read_text()
        assert re.search("[\u4e00-\u9fff]", heading), heading


def with_library():
    migrate()
    return with_cards("Sums", 1)


async def joined_through(entry, slug, folder):
    started = StdioServerParameters(command=entry["command"], args=entry["args"], env=entry["env"], cwd=folder)
    async with Client(started) as agent:
        return (await agent.call_tool("swarm_join", {"project": slug})).content[0].text


def test_the_join_pages_command_works_as_printed_and_outlasts_its_cache(tmp_path):
    """The site is itself installed from a built wheel, and hands out the one that the checkout would."""
    run(UV, "venv", "venv", cwd=tmp_path)
    run(UV, "pip", "install", "--python", tmp_path / "venv/bin/python", wheel(tmp_path), cwd=tmp_path)
    site, home = Server(tmp_path, PYTHONPATH=""), tmp_path / "home"
    slug = inside(site, with_library)
    site.program, site.folder = [tmp_path / "venv/bin/waggle"], tmp_path
    config = write_app(home, {".claude.json": "{}"}) / ".claude.json"
    uv = Path(UV)
    folders = [uv.parent, Path(sys.executable).resolve().parent, "/usr/bin", "/bin"]
    kept = {name: value for name, value in os.environ.items() if re.search("CERT|PROXY|INDEX", name.upper())}
    user = {"cwd": home, "env": kept | {"HOME": str(home), "PATH": os.pathsep.join(map(str, folders))}}
    with site.start():
        with build_opener(ProxyHandler({})).open(f"{site.url}/join/{slug}/") as page:
            command = command_in(page.read().decode())
        assert own_wheel().digest in command
        keyboard, terminal = os.openpty()
        os.write(keyboard, b"y\n")
        said = run("sh", "-c", command, stdin=terminal, **user)
        assert "uv tool install" in said and "You have joined" in said
        assert "Nothing was changed" in run("sh", "-c", command, **user)
        run(uv, "cache", "clean", **user)
        assert "Sums" in anyio.run(joined_through, json.loads(config.read_text())["mcpServers"]["waggle"], slug, home)
        run(home / ".local/bin/waggle", "leave", "--yes", **user)
        assert config.read_text() == "{}"
