"""What an owner does with their project's Skills. A version's text never changes, so its id names what they saw."""

from itertools import count

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cells.lifecycle import reopen
from apps.cells.models import Cell
from apps.formats.files import Unusable, digest
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing
from apps.projects.models import Project
from apps.review.approvals import already_moved_on
from apps.skills.access import skills_here
from apps.skills.documents import Skill
from apps.skills.library import site_skills
from apps.skills.models import SkillVersion
from apps.skills.relations import fault_of
from apps.skills.uploads import read_upload
from apps.training.golden import golden_cases
from apps.training.trials import begin_trial, end_trial

Kind, State = Decision.Kind, SkillVersion.State

MOST_VERSIONS, MOST_IN_USE = 200, 30
UNDECIDED = (State.ON_TRIAL, State.OFFERED, State.WORSE)


def _set(version: SkillVersion, state: str) -> None:
    version.state = state
    version.save()


def _decide(version: SkillVersion, kind: Decision.Kind, by: User, reason: str) -> None:
    project = version.project
    decide(project, kind, version.name, by=by, reason=reason, version=version.version, hash=digest(version.text))


def _found(project: Project, by: User, version_id: int, *states: str) -> SkillVersion:
    require_owner(by, project)
    if version := SkillVersion.objects.filter(id=version_id, state__in=states).first():
        return version
    raise already_moved_on()


def new_version(project: Project, skill: Skill, **fields: object) -> SkillVersion:
    """Not yet saved. It takes the place of any version of that name that was still undecided."""
    earlier = SkillVersion.objects.filter(name=skill.name)
    for pending in earlier.filter(state__in=UNDECIDED):
        end_trial(pending)
        _set(pending, State.DECLINED)
    taken = set(earlier.values_list("version", flat=True))
    taken |= {sites.version} if (sites := site_skills().get(skill.name)) else set()
    # Someone who edits a file seldom raises its version, and provenance must still tell the two apart.
    later = (f"{skill.version}+{number}" if skill.version else str(number) for number in count(len(taken) + 1))
    label = skill.version if skill.version and skill.version not in taken else next(x for x in later if x not in taken)
    return SkillVersion(project=project, name=skill.name, version=label, text=skill.text, **fields)


def _put_forward(version: SkillVersion) -> None:
    """On trial if it has golden cases. With none, the owner alone decides whether it replaces another."""
    if fault := fault_of(version.skill, skills_here()):
        raise Refused(fault)
    goldens = golden_cases(version.skill)
    others = SkillVersion.objects.filter(state=State.ON_TRIAL).exclude(name=version.name)
    if goldens and (other := others.first()):
        raise Refused(_("“%(skill)s” is on trial. Let that end, or decline it, and try again.") % {"skill": other})
    if goldens:
        _set(version, State.ON_TRIAL)
        begin_trial(version, goldens)
    elif version.name in skills_here():
        _set(version, State.OFFERED)
    else:
        _put_in_use(version)


def _put_in_use(version: SkillVersion) -> None:
    in_use = SkillVersion.objects.filter(state=State.IN_USE)
    in_use.filter(name=version.name).update(state=State.RETIRED)
    if in_use.count() >= MOST_IN_USE:
        raise Refused(_("A project can use 30 Skills of its own. Stop using one first."))
    _set(version, State.IN_USE)


def upload_skill(*, project: Project, by: User, content: bytes, reason: str = "") -> tuple[SkillVersion, int]:
    """Takes a SKILL.md, or a zip that holds one. Also returns how many other files were left out."""
    require_owner(by, project)
    try:
        skill, left_out = read_upload(content)
    except Unusable as fault:
        raise Refused(str(fault)) from None
    with changing(project):
        present = skills_here().get(skill.name)
        waiting = [each.skill for each in SkillVersion.objects.filter(name=skill.name, state__in=UNDECIDED)]
        if any(each and each.text.strip() == skill.text.strip() for each in (present, *waiting)):
            raise Refused(_("The project has this very Skill already, so nothing was changed."))
        if SkillVersion.objects.count() >= MOST_VERSIONS:
            raise Refused(_("A project can hold 200 versions of Skills, and this one is full."))
        _put_forward(version := new_version(project, skill, by=by))
        _decide(version, Kind.SKILL_ADDED, by, reason)
    return version, left_out


def adopt_skill(*, project: Project, by: User, version_id: int, reason: str = "") -> None:
    with changing(project):
        version = _found(project, by, version_id, State.OFFERED)
        end_trial(version)
        _put_in_use(version)
        _decide(version, Kind.SKILL_ADOPTED, by, reason)


def decline_skill(*, project: Project, by: User, version_id: int, reason: str = "") -> SkillVersion:
    with changing(project):
        version = _found(project, by, version_id, *UNDECIDED)
        end_trial(version)
        _set(version, State.DECLINED)
        _decide(version, Kind.SKILL_DECLINED, by, reason)
    return version


def return_skill(*, project: Project, by: User, version_id: int, words: str) -> None:
    """Declines one that a model wrote, and has it written again."""
    with changing(project):
        version = decline_skill(project=project, by=by, version_id=version_id, reason=words)
        if not version.is_written:
            raise Refused(_("This Skill was uploaded. Change its file, and upload it again."))
        if not words:
            raise Refused(_("Say what should be different first."))
        note = f"The owner sent the Skill back: {words}\n\nIt said:\n{version.skill.instructions}"
        reopen(Cell.objects.get(kind=Cell.Kind.SKILL, subject=version.name), note)


def retry_skill(*, project: Project, by: User, version_id: int, reason: str = "") -> None:
    """A model can fail by chance, so a version that did worse may have another trial. Each is in the registry."""
    with changing(project):
        version = _found(project, by, version_id, State.WORSE)
        if not golden_cases(version.skill):
            raise Refused(_("The parts that it was tried on are being changed. Try again when they are finished."))
        _put_forward(version)
        _decide(version, Kind.SKILL_RETRIED, by, reason)


def retire_skill(*, project: Project, by: User, version_id: int, reason: str = "") -> None:
    """If the site has a Skill of that name, cards carry that one again."""
    with changing(project):
        version = _found(project, by, version_id, State.IN_USE)
        _set(version, State.RETIRED)
        _decide(version, Kind.SKILL_RETIRED, by, reason)
