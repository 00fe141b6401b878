from django import forms
from django.utils.translation import gettext_lazy as _

from apps.projects.models import Membership
from apps.teams.invitations import MOST_DAYS, MOST_USES, USUAL_DAYS

GIVEN_ROLES = [(role.value, role.label) for role in (Membership.Role.MEMBER, Membership.Role.OBSERVER)]


class InviteForm(forms.Form):
    role = forms.ChoiceField(choices=GIVEN_ROLES, initial=Membership.Role.MEMBER)
    label = forms.CharField(label=_("Whom is it for?"), max_length=100, required=False)
    uses = forms.IntegerField(label=_("How many people may use it?"), min_value=1, max_value=MOST_USES, initial=1)
    days = forms.IntegerField(label=_("For how many days?"), min_value=1, max_value=MOST_DAYS, initial=USUAL_DAYS)


class CodeForm(forms.Form):
    code = forms.CharField(max_length=500, error_messages={"required": _("Type or paste the code first.")})
