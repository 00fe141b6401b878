from itertools import zip_longest
from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Page, Paginator
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.beekeeping.acts import respond_to_act
from apps.beekeeping.pages import project_context
from apps.beekeeping.waiting import owners_step
from apps.dashboard.feed import LABELS
from apps.dashboard.standings import with_standings
from apps.evidence.exporting import faults_in
from apps.governance.models import Decision
from apps.projects.access import owned_by
from apps.projects.models import Project
from apps.projects.scope import across_projects
from apps.registry.models import Entry

_MOST_FAULTS = 10


class OwnersAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Read-only: every change goes through a service."""

    list_per_page = 50
    show_full_result_count = False
    change_list_template = "beekeeping/list.html"

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """These lists have no filters. Stock, any field of the model would be one."""
        return False

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_urls(self) -> list[Any]:
        wanted = ("_changelist", "_change") if self.list_display_links is not None else ("_changelist",)
        return [url for url in super().get_urls() if str(url.name).endswith(wanted)]


class ProjectAdmin(OwnersAdmin):
    list_display = ["name", "where_it_stands", "created"]
    search_fields = ["name", "goal"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Project]:
        return owned_by(request.user).select_related("standing")

    @admin.display(description=_("where it stands"))
    def where_it_stands(self, project: Project) -> str:
        return "".join(owners_step(each).text for each in with_standings([project]))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        project = self.get_object(request, object_id)
        if project is None:
            raise Http404
        if request.method == "POST" and (response := respond_to_act(request, project)):
            return response
        page = project_context(project, request.GET.get("consider", ""), request.GET.get("page"))
        context = {**self.admin_site.each_context(request), "title": project.name, **page}
        asked = context.get("plan", {}).get("questions", [])
        context["questions"] = list(zip_longest(asked, request.POST.getlist("reply")[: len(asked)], fillvalue=""))
        status = 400 if request.method == "POST" else 200
        return TemplateResponse(request, "beekeeping/project.html", context, status=status)


class DecisionAdmin(OwnersAdmin):
    empty_value_display = ""
    list_display = ["kind", "project", "at", "by", "about", "reason"]
    list_display_links = None
    list_select_related = ["project", "by", "about"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Decision]:
        with across_projects():
            return Decision.objects.filter(project__in=owned_by(request.user))


class _IdsFirst(Paginator):  # type: ignore[type-arg]
    """Sorts only the ids of the rows that a late page skips."""

    def _get_page(self, object_list: Any, *place: Any) -> Any:
        rows = self.object_list.filter(id__in=list(object_list.values_list("id", flat=True)))  # type: ignore[attr-defined]
        return Page(rows, *place)


class EntryAdmin(OwnersAdmin):
    paginator = _IdsFirst
    list_display = ["event", "project", "number", "at", "short_hash"]
    list_display_links = None
    ordering = ["-id"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Entry]:
        names = Project.objects.filter(id=OuterRef("chain")).values("name")
        return Entry.objects.filter(chain__in=owned_by(request.user).values("id")).annotate(name=Subquery(names))

    @admin.display(description=_("what happened"))
    def event(self, entry: Entry) -> str:
        return str(LABELS.get(entry.kind, entry.kind))

    @admin.display(description=_("project"))
    def project(self, entry: Any) -> str:
        return str(entry.name)

    @admin.display(description=_("hash"))
    def short_hash(self, entry: Entry) -> str:
        return entry.hash[:12]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """Verifying reads every entry, so it waits to be asked for."""
        if request.method != "POST":
            return super().changelist_view(request, {"can_verify": True})
        if found := faults_in(owned_by(request.user)):
            messages.error(request, " ".join(found[:_MOST_FAULTS]))
        else:
            messages.success(request, gettext("Every entry is signed, in its place, and agrees with the site."))
        return redirect(request.path)
