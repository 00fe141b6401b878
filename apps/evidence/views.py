from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from apps.audit.readers import Readers
from apps.evidence.access import Given, files_for, reader_for
from apps.evidence.exporting import download_export
from apps.projects.access import access_project
from apps.projects.changes import Refused, TooOften
from apps.registry.chain import head_of
from apps.registry.models import Anchor
from apps.registry.reading import announced_keys


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def audit_page(request: HttpRequest, slug: str) -> HttpResponseBase:
    project, refusal, status = access_project(request.user, slug), "", 200
    if request.method == "POST":
        holding = request.POST.get("holding")
        try:
            return download_export(request, project, files=holding == "files", public=holding == "public")
        except Refused as error:
            refusal, status = str(error), 429 if isinstance(error, TooOften) else 409
    context = {
        "project": project,
        "refusal": refusal,
        "fingerprint": announced_keys().fingerprint,
        "entries": head_of(project.id)[0],
        "sealed": Anchor.objects.filter(chain=project.id).values_list("number", flat=True).first() or 0,
        "reads_more": reader_for(request.user, project) != Readers.PUBLIC,
        "has_files": files_for(request.user, project) != Given.NONE,
    }
    return render(request, "evidence/audit.html", context, status=status)
