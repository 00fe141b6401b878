from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.projects.fields import JsonText
from apps.projects.models import TenantModel


class Decision(TenantModel):
    class Kind(models.TextChoices):
        PLAN_APPROVED = "plan.approved", _("Approved the plan")
        PLAN_CORRECTED = "plan.corrected", _("Asked for a change")
        CHANGE_WITHDRAWN = "change.withdrawn", _("Withdrew a change")
        CELL_REOPENED = "cell.reopened", _("Sent work back")
        DISPUTE_RULED = "dispute.ruled", _("Ruled on a test")
        TESTS_ACCEPTED = "tests.accepted", _("Accepted weak tests")
        TESTS_RETURNED = "tests.returned", _("Asked for better tests")
        EXAMPLES_WANTED = "examples.wanted", _("Asked for more examples")
        EXAMPLE_WRITTEN = "example.written", _("Wrote an example")
        EXAMPLE_REMOVED = "example.removed", _("Removed an example")
        REPAIR_WANTED = "repair.wanted", _("Asked for a repair")
        FAULTS_DISMISSED = "faults.dismissed", _("Left a fault as it is")
        MODELS_ALLOWED = "models.allowed", _("Chose which AIs may see cards")
        INDEPENDENCE_SET = "independence.set", _("Chose who may write tests and code")
        GOLDEN_KEPT = "golden.kept", _("Approved what the preview did")
        GOLDEN_CHANGED = "golden.changed", _("Accepted a change to what was approved")
        GOLDEN_UPHELD = "golden.upheld", _("Refused a change to what was approved")
        RELEASE_PUBLISHED = "release.published", _("Published a release")
        RELEASE_UNDONE = "release.undone", _("Undid a release")
        CHECK_WANTED = "inspection.retried", _("Had the app checked again")
        AUTOPILOT_SET_UP = "autopilot.set_up", _("Set up Autopilot")
        AUTOPILOT_PAUSED = "autopilot.paused", _("Paused Autopilot")
        AUTOPILOT_RESUMED = "autopilot.resumed", _("Resumed Autopilot")
        AUTOPILOT_REMOVED = "autopilot.removed", _("Removed Autopilot")
        INVITATION_MADE = "invitation.made", _("Made an invitation")
        INVITATION_REVOKED = "invitation.revoked", _("Revoked an invitation")
        ROLE_SET = "role.set", _("Changed someone's role")
        MEMBER_REMOVED = "member.removed", _("Removed someone")
        OWNERSHIP_TRANSFERRED = "ownership.transferred", _("Handed the project on")
        LISTING_WANTED = "listing.wanted", _("Asked to make the project public")
        LISTING_WITHDRAWN = "listing.withdrawn", _("Made the project private")
        LISTING_APPROVED = "listing.approved", _("Agreed to make the project public")
        LISTING_REFUSED = "listing.refused", _("Refused to make the project public")
        SPLIT_APPROVED = "split.approved", _("Approved a split")
        SPLIT_REFUSED = "split.refused", _("Sent a split back")
        SPLIT_UNDONE = "split.undone", _("Undid a split")
        FEATURE_ACCEPTED = "feature.accepted", _("Went on to the next feature")
        PAUSED = "project.paused", _("Paused the project")
        RESUMED = "project.resumed", _("Let the project go on")
        BOOSTED = "branch.boosted", _("Boosted a feature")
        BEACON_SET = "beacon.set", _("Chose where draws come from")
        GUARDING_SET = "guarding.set", _("Chose how sure the guards must be")
        ARBITRATED = "result.arbitrated", _("Ruled where the guards could not")
        SKILL_ADDED = "skill.added", _("Uploaded a Skill")
        SKILL_SKIPPED = "skill.skipped", _("Went on without a Skill")
        SKILL_RETRIED = "skill.retried", _("Gave a Skill another trial")
        SKILL_ADOPTED = "skill.adopted", _("Adopted a Skill")
        SKILL_DECLINED = "skill.declined", _("Declined a Skill")
        SKILL_RETIRED = "skill.retired", _("Stopped using a Skill")
        BEE_UPGRADED = "bee.upgraded", _("Changed the version of a Bee")
        COUNCIL_ALLOWED = "council.allowed", _("Allowed what a council asked")
        COUNCIL_REFUSED = "council.refused", _("Refused what a council asked")
        COUNCIL_STOPPED = "council.stopped", _("Stopped a council")
        TAKEN_DOWN = "project.taken_down", _("Took the project down")
        PUT_BACK = "project.put_back", _("Put the project back")

    kind = models.CharField(_("decision"), max_length=30, choices=Kind)
    subject = models.CharField(max_length=120, help_text=_("The hash or name of what was decided on."))
    reason = models.TextField(_("reason"), blank=True)
    is_reason_public = models.BooleanField(default=False, help_text="Whoever may see the project may read the reason.")
    facts = JsonText(default=dict, help_text="What else its registry entry says.")
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", verbose_name=_("by"))
    about = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", verbose_name=_("about")
    )
    at = models.DateTimeField(_("time"), auto_now_add=True)

    class Meta:
        verbose_name = _("decision")
        verbose_name_plural = _("decisions")

    def __str__(self) -> str:
        return self.get_kind_display()
