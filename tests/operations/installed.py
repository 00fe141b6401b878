"""`waggle demo`, installed outside the checkout. It needs the package index, so pytest runs it only when named:

uv run pytest -n0 tests/operations/installed.py
"""

import os
import re
import shutil
import subprocess
from http.cookiejar import CookieJar
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import pytest

from tests.server import ROOT, Server, Tab

UV = os.environ.get("UV") or shutil.which("uv")
PAGES = ["/", "/create/", "/a/chat/", "/frame/", "/beekeeping/", "/accounts/", "/api/v1/docs/"]


def run(*words, cwd):
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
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
