from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.scores.describing import described_skills


@require_safe
def skills(request: HttpRequest) -> HttpResponse:
    return render(request, "scores/skills.html", {"skills": described_skills()})
