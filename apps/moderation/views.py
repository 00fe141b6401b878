from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from apps.moderation.models import MAX_REPORT_LENGTH, Report
from apps.moderation.reports import access_reportable, file_report
from apps.projects.changes import TooOften


class ReportForm(forms.Form):
    kind = forms.ChoiceField(choices=Report.Kind.choices, error_messages={"required": _("Choose what is wrong first.")})
    text = forms.CharField(max_length=MAX_REPORT_LENGTH, error_messages={"required": _("Say what you saw first.")})


@require_http_methods(["GET", "POST"])
def report(request: HttpRequest, slug: str) -> HttpResponse:
    project = access_reportable(request.user, slug)
    form, status = ReportForm(request.POST if request.method == "POST" else None), 400
    if form.is_valid():
        try:
            file_report(request, project, **form.cleaned_data)
        except TooOften as refusal:
            form.add_error(None, str(refusal))
            status = 429
        else:
            messages.success(request, gettext("Thank you. Whoever runs this site will read your report."))
            return redirect("home")
    context = {"project": project, "form": form, "kinds": Report.Kind.choices}
    return render(request, "moderation/report.html", context, status=status if form.errors else 200)
