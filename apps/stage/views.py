"""A run's live page, and the fragment that it fetches again after a change. With `at`, both are a replay."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from apps.councils.access import access_run
from apps.councils.costs import spent_on
from apps.dashboard.marks import project_mark
from apps.projects.access import Role, part_in
from apps.projects.scope import in_projects
from apps.stage.folding import folded
from apps.stage.showing import stage_of


class _Place(forms.Form):
    at = forms.IntegerField(min_value=1)


def _shown(request: HttpRequest, slug: str, council: int, template: str) -> HttpResponse:
    run, place = access_run(request.user, slug, council), _Place(request.GET)
    mark, part = project_mark(run.project), part_in(request.user, run.project)
    # A place that the journal does not have is taken for the present.
    is_replay = place.is_valid() and place.cleaned_data["at"] <= run.length
    at = place.cleaned_data["at"] if is_replay else run.length
    with in_projects(run.project_id), folded(run, at) as state:
        stage = stage_of(run, state)
        spent = spent_on(run, stage["when"] if at < run.length else None) if part == Role.OWNER else None
        context = {"project": run.project, "run": run, "mark": mark, "part": part, "spent": spent}
        return render(request, template, context | stage | {"at": at, "is_replay": is_replay})


@require_safe
@never_cache
def run_page(request: HttpRequest, slug: str, council: int) -> HttpResponse:
    return _shown(request, slug, council, "stage/run.html")


@require_safe
@never_cache
def run_now(request: HttpRequest, slug: str, council: int) -> HttpResponse:
    return _shown(request, slug, council, "stage/_stage.html")
