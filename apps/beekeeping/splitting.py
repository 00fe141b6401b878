"""What an owner reads before deciding on a split, a feature or a library."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from apps.beekeeping.acts import respond_to_act
from apps.formats.files import Json
from apps.goals.describing import described_feature, described_proposal
from apps.goals.mending import can_remove_calls
from apps.goals.models import Feature
from apps.goals.offering import offering
from apps.goals.sequence import in_hand, still_to_come
from apps.goals.splits import can_undo, cost_of_undoing
from apps.goals.tree import feature_at
from apps.projects.access import Person, owned_by
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.review.models import Review
from apps.review.plans import last_approved
from apps.swarm.progress import Progress

State = Feature.State

_MOST_REVIEWS = 30


def proposals() -> list[Feature]:
    """There are 13 at most, since only the top two levels wait."""
    return sorted(Feature.objects.filter(state=State.PROPOSED), key=lambda each: each.numbers)


def reviews_of(features: list[Feature]) -> list[Json]:
    """The Reviewer's last opinion of each that is finished."""
    done = {each.path: each for each in features if each.state == State.DONE and each.project.is_library}
    last = {review.feature: review for review in Review.objects.filter(feature__in=done).order_by("id")}
    return [{"feature": feature, "review": last[at]} for at, feature in done.items() if at in last]


def _of_an_app(progress: Progress) -> Json:
    building, approved = in_hand(), last_approved()
    offered = Feature.objects.filter(state=State.OFFERED).first() if progress.unpublished else None
    return {
        "building": building,
        # Withdrawing a feature's first plan would only begin the feature again.
        "is_beginning": bool(building and (not approved or approved.requests <= building.request)),
        "awaits_first_feature": not building and not approved,
        "offered": offered,
        "coming": next(iter(still_to_come()), None),
    }


def splitting_context(progress: Progress, page: str | None = None) -> Json:
    """For the project's own page."""
    if not progress.features:
        return {}
    with in_projects(progress.project.id):
        waiting = proposals()
        context = {"proposal": described_proposal(waiting[0]) if waiting else None, "other_proposals": waiting[1:]}
        if not progress.project.is_library:
            return context | _of_an_app(progress)
        if release := progress.unpublished:
            features = Feature.objects.filter(state=State.DONE).select_related("project").defer("examples", "proposal")
            reviews = reviews_of(sorted(features, key=lambda each: each.numbers))
            reviews.sort(key=lambda each: not each["review"].remarks)
            context |= offering(release, page) | {"reviews": reviews[:_MOST_REVIEWS]}
        return context


def owners_view_of(feature: Feature, project: Project, owner: Person) -> Json:
    return described_feature(feature, owner) | {
        "proposal": described_proposal(feature) if feature.state == State.PROPOSED else None,
        "undoing": cost_of_undoing(feature, project) if can_undo(feature, project) else None,
        "can_remove_calls": can_remove_calls(feature, project),
        "reviews": reviews_of([feature]),
    }


@require_http_methods(["GET", "POST"])
def feature_page(request: HttpRequest, project_id: UUID) -> HttpResponse:
    project = get_object_or_404(owned_by(request.user), id=project_id)
    if request.method == "POST" and (response := respond_to_act(request, project)):
        return response
    feature = feature_at(request.GET.get("at", ""))
    context = {"project": project, "title": str(feature) if feature and feature.path else _("The whole goal")}
    context |= owners_view_of(feature, project, request.user) if feature else {"title": _("Features")}
    return render(request, "beekeeping/feature.html", context, status=400 if request.method == "POST" else 200)


urls = [path("feature/", feature_page, name="feature")]
