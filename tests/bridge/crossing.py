"""A project, a bare repository and a clone, with the real commands between them."""

import json
from functools import partial

import httpx2
import pytest
from click.testing import CliRunner

from apps.cli.auditing import audit
from apps.cli.bridging import bridge
from apps.projects.scope import in_projects
from apps.receipts.models import Receipt
from apps.signing.client import Client
from apps.signing.keyring import Keyring
from tests.audit.exporting import export
from tests.git.forge import git
from tests.identity.signing import TRANSPORT, URL, Device
from tests.repositories.making import verified_cell

START = {"src/sum.js": "export const sum = 0;\n", "src/old.js": "// old\n", "README.md": "Hello\n"}
SUM, MEAN = {"src/sum.js": "export const sum = 1;\n"}, {"src/mean.js": "export const mean = 2;\r\n"}


class Crossing:
    def __init__(self, build, forge):
        self.build, self.forge, self.project = build, forge, build.project
        self.clone = forge.clone(files=START)
        self.start, self.held, self.count = git(self.clone, "rev-parse", "HEAD"), {}, 0
        self.branch = f"waggle/{self.project.slug}/cells/maths-1"
        self.rewrite = None
        """Changes the JSON of the site's replies."""
        self.sign_as(build.owner)

    def sign_as(self, person):
        self.device = Device(person)
        Keyring().keep(self.device.key, URL)

    def reply(self, request):
        response = TRANSPORT.handler(request)
        if self.rewrite and request.method == "GET":
            self.rewrite(said := json.loads(response.content))
            return httpx2.Response(200, json=said)
        return response

    def cell(self, files, *, branch="maths", **fields):
        """A verified one, which has read `src/sum.js` as its branch's earlier cells left it."""
        given = {"src/sum.js": self.held.get(branch, START["src/sum.js"])}
        self.held[branch] = (given | files)["src/sum.js"]
        verified_cell(self.project, files=files, branch=branch, given=given, **{"commit": self.start} | fields)

    def run(self, *options, clone=None, code=0, typed=None):
        words = [f"{URL}/p/{self.project.slug}/", "--clone", str(clone or self.clone), *options]
        result = CliRunner().invoke(bridge, words + ["--yes"] * (typed is None), typed, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output

    def audit(self, clone=None):
        """The findings' codes. By default it is of a new clone, as a stranger's would be."""
        self.count += 1
        (file := self.forge.folder / "export.jsonl").write_bytes(export(self.project, self.build.owner, public=True))
        if clone is None:
            git(self.forge.folder, "clone", "-q", "--no-local", str(self.forge.bare), name := f"audit-{self.count}")
            clone = self.forge.folder / name
        result = CliRunner().invoke(audit, [str(file), "--clone", str(clone), "--json"], catch_exceptions=False)
        (part,) = json.loads(result.output)["chains"]
        self.notes = " ".join(part["notes"])
        assert result.exit_code == bool(part["findings"])
        return {finding["code"] for finding in part["findings"]}

    @property
    def receipts(self):
        with in_projects(self.project.id):
            return [each.said for each in Receipt.objects.order_by("work")]

    @property
    def branches(self):
        return git(self.forge.bare, "for-each-ref", "--format=%(refname:short)", "refs/heads/waggle").split()

    def on(self, branch, name="elsewhere"):
        """Someone else's clone, with that branch checked out."""
        self.count += 1
        git(other := self.forge.clone(f"{name}-{self.count}"), "checkout", "-q", branch)
        return other

    def merge(self, how="--no-ff", branch=None):
        """As GitHub's button does, deleting the branch afterwards."""
        other, branch = self.on("main"), branch or self.branch
        if how == "rebase":
            git(other, "cherry-pick", "-x", f"main..origin/{branch}")
        else:
            git(other, "merge", "-q", how, "-m", "Merge", f"origin/{branch}")
        if how == "--squash":
            git(other, "commit", "-qm", "Squashed")
        git(other, "push", "-q", "origin", "main", f":{branch}")
        merge = git(other, "rev-parse", "HEAD")
        for pull in self.forge.pulls:
            if pull["headRefName"] == branch:
                self.forge.change_pull(pull["number"], state="MERGED", mergeCommit={"oid": merge})
        return merge


@pytest.fixture
def crossing(build, forge, tmp_path, monkeypatch):
    monkeypatch.setenv("WAGGLE_KEYS", str(tmp_path / "keys"))
    made = Crossing(build, forge)
    monkeypatch.setattr("apps.signing.client.Client", partial(Client, transport=httpx2.MockTransport(made.reply)))
    return made
