"""“Lend my browser”. The page's script guards through the API, and asks the page again for what has come of it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.accounts.models import User
from apps.hives.views import engine_urls
from apps.lending.practice import practice_job
from apps.lending.records import guarding_by, nectar_of
from apps.lending.views.doors import door
from apps.projects.models import Project
from apps.trust.verdicts import LONGEST_CASE
from apps.trust.wald import SEAT


@door
def browser(request: HttpRequest, person: User, project: Project | None) -> HttpResponse:
    if request.method == "POST":
        return redirect(f"{request.get_full_path()}#on")
    record = guarding_by(person) | {"nectar": nectar_of(person)}
    if "HX-Request" in request.headers:
        return render(request, "lending/_guarded.html", record)
    setup = {
        "work": reverse("api_work"),
        "claim": {"roles": ["guard"], **({"project": project.slug} if project else {})},
        "engine": engine_urls(),
        "practice": practice_job(),
        "seatSeconds": SEAT.total_seconds(),
        "longestCase": LONGEST_CASE,
    }
    return render(request, "lending/browser.html", record | {"project": project, "setup": setup})
