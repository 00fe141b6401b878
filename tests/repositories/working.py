"""A small repository's project, worked on through its pages and its API."""

from apps.formats.pins import HIDDEN, SHOWN, blob_of
from apps.llm.answer.verbatim import marked
from apps.projects.models import Project
from apps.repositories.models import RepositoryCell
from tests.swarm.building import Build, client_of

COMMIT = "c0ffee" + "0" * 34
TOTAL, CENTS = "src/total.js", "src/cents.js"
FILES = {
    CENTS: "export const cents = (amount) => Math.round(amount * 100);\n",
    TOTAL: "export function total(prices) {\n  return prices.reduce((sum, price) => sum + price, 0);\n}\n",
}
GOAL = "Round each total to whole cents"


def suite(name, expression, expected, imports='import { total } from "./src/total.js";'):
    return f'{imports}\nexport default {{ "{name}": (assert) => assert.equal({expression}, {expected}) }};\n'


TESTS = {SHOWN: suite("Tenths", "total([0.1, 0.2])", 0.3), HIDDEN: suite("A secret case", "total([0.7, 0.1])", 0.8)}
CODE = {
    TOTAL: 'import { cents } from "./cents.js";\n\n'
    "export const total = (prices) => prices.reduce((sum, price) => sum + cents(price), 0) / 100;\n"
}
REVIEW = {"review.json": '{"summary": "It rounds each price.", "remarks": ["Halves round up."]}'}
GOOD = {"tester": TESTS, "builder": CODE, "reviewer": REVIEW}


def reply(files):
    return f"Here you are.\n\n````\n{marked(files)}// end of answer\n````\n"


def pinned(files):
    return [{"path": path, "text": text, "blob": blob_of(text.encode(), COMMIT)} for path, text in files.items()]


class Shop(Build):
    def __init__(self):
        given = {"goal": "Keep the shop's sums right", "repository": "https://example.org/team/shop"}
        super().__init__(project=Project.objects.get(slug=client_of("ann").post("/create/", given).url.split("/")[2]))
        self.api = f"/api/v1/projects/{self.project.slug}"

    def propose(self, client=None, files=FILES, **given):
        body = {"goal": GOAL, "commit": COMMIT, "reads": pinned(files), "scope": [TOTAL]} | given
        return (client or self.client).post(f"{self.api}/repository/proposals/", body, content_type="application/json")

    def approved(self, **given):
        response = self.propose(**given)
        assert response.status_code == 201, response.json()
        number = response.json()["number"]
        assert self.press(act="approve_cell", cell=str(number)).status_code == 302
        return number

    def whole(self, number=1):
        (found,) = self.rows(RepositoryCell, number=number)
        return found

    @property
    def states(self):
        return [cell.state for cell in self.rows(RepositoryCell)]

    def answer(self, files, **fields):
        return self.paste(reply(files), **fields)

    def play(self, *roles, **instead):
        for role in roles or GOOD:
            assert self.card.role == role
            answer = self.answer(instead.get(role, GOOD[role]), model=f"{role}-model")
            assert answer.status == "accepted", answer.problems
        return self
