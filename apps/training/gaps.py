"""Know-how that a plan names and no Skill has. A model writes that Skill first, unless the owner skips it."""

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cells.models import Answer, Cell
from apps.cells.parts import files_at
from apps.formats.app import App
from apps.formats.files import Json, Unusable
from apps.formats.text import legible
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing, record
from apps.projects.models import Project
from apps.skills.access import skills_here
from apps.skills.cards import quoted
from apps.skills.documents import read_skill, write_skill
from apps.skills.matching import unmet
from apps.skills.models import SkillVersion
from apps.training.versions import new_version
from apps.wording import english

State = SkillVersion.State

_MOST_NAMED = 40


def know_how(plan: Json) -> dict[str, str]:
    """A sentence for the owner, under the name that a Skill for it has or would have."""
    return dict(legible(plan.get("knowHow", {})))


def gaps_in(plan: Json) -> dict[str, str]:
    if not (needs := know_how(plan)):
        return {}
    skipped = {*Decision.objects.filter(kind=Decision.Kind.SKILL_SKIPPED).values_list("subject", flat=True)}
    return {name: said for name, said in unmet([*skills_here().values()], needs).items() if name not in skipped}


def open_gaps() -> dict[str, str]:
    """Those of the project's plan whose Skill is still to be written."""
    written = Cell.objects.filter(kind=Cell.Kind.SKILL, status=Cell.Status.DONE).values_list("subject", flat=True)
    gaps = gaps_in(App.parse(files_at(["plan.json"])).plan)
    return {name: said for name, said in gaps.items() if name not in written}


def is_offered(name: str) -> bool:
    return SkillVersion.objects.filter(name=name, state=State.OFFERED).exists()


def for_scout() -> str:
    subjects = sorted((skill for skill in skills_here().values() if not skill.is_craft), key=lambda s: not s.is_own)
    return (
        '\n\nThe plan may have `"knowHow": {"<name>": "one sentence"}`, with two names at most. Give any of these that '
        f"the app rests on: {', '.join(skill.name for skill in subjects[:_MOST_NAMED])}. Another name costs the owner "
        "a step, so coin one, in English, only for an expert's rules that a good programmer would get wrong, such as a "
        "sport's scoring. Most apps need none."
    )


def for_writer(cell: Cell, plan: Json) -> str:
    return (
        quoted(f"The Skill is named {cell.subject}, and its subject is:", know_how(plan).get(cell.subject, ""))
        + '\n\nWrite `skill.json`: `{"description": "what it covers, and when to use it", "points": ["…"]}`.'
    )


def offer_written(answer: Answer, cell: Cell, content: Json) -> list[str]:
    """Returns what is wrong with it. Call it inside `changing`."""
    points = "\n".join(f"- {' '.join(point.split())}" for point in content["points"])
    try:
        skill = read_skill(write_skill(cell.subject, content["description"], points))
    except Unusable as fault:
        return [f"skill.json: {fault}"]
    if skill.rest:
        said = english(
            "The Skill's instructions are too long for a card. Cut them to %(count)s characters or fewer.",
            count=len(skill.instructions),
        )
        return [f"skill.json: {said}"]
    version = new_version(answer.project, skill, state=State.OFFERED, is_written=True, by=answer.by, model=answer.model)
    version.save()
    record(answer.project, "skill.written", actor=answer.by, skill=str(version))
    return []


def skip_skill(*, project: Project, by: User, name: str, reason: str = "") -> None:
    require_owner(by, project)
    with changing(project):
        if name not in open_gaps():
            raise Refused(_("No Skill of that name is waiting to be written. Look at the page again."))
        decide(project, Decision.Kind.SKILL_SKIPPED, name, by=by, reason=reason)
