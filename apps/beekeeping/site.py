"""A second admin site, for owners.

Signing in is enough to enter. A page has in scope only the project that it names, if they own it.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import SimpleTemplateResponse, TemplateResponse
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _

from apps.beekeeping import autopilot, connections, data, guarding, looking, people, skills, splitting, steering
from apps.beekeeping.activity import activity, run_page
from apps.beekeeping.admin import DecisionAdmin, EntryAdmin, ProjectAdmin
from apps.beekeeping.checked import tests_page
from apps.beekeeping.operating import operators_page
from apps.beekeeping.rewording import reword_page
from apps.beekeeping.waiting import index_context
from apps.governance.models import Decision
from apps.projects.access import owned_by
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.registry.models import Entry

_UNUSED_PAGES = ("password_change", "password_change_done", "autocomplete", "jsi18n", "view_on_site")


class BeekeepingSite(admin.AdminSite):
    site_header = site_title = _("Beekeeping")
    index_title = _("What I need from you")
    enable_nav_sidebar = False

    def get_urls(self) -> list[Any]:
        pages = [
            path("tests/", tests_page, name="tests"),
            path("reword/", reword_page, name="reword"),
            path("activity/", activity, name="activity"),
            path("activity/<slug:kind>/<slug:run_id>/", run_page, name="run"),
            *autopilot.urls,
            *connections.urls,
            *data.urls,
            *looking.urls,
            *people.urls,
            *skills.urls,
            *splitting.urls,
            *steering.urls,
            *guarding.urls,
        ]
        own = [
            path(f"projects/project/<uuid:project_id>/{each.pattern}", self.admin_view(each.callback), name=each.name)
            for each in pages
        ]
        own.append(path("site/", self.admin_view(operators_page), name="site"))
        return own + [url for url in super().get_urls() if getattr(url, "name", None) not in _UNUSED_PAGES]

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_authenticated and request.user.is_active

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        @wraps(view)
        def scoped(request: HttpRequest, *args: Any, **options: Any) -> Any:
            named = owned_by(request.user).filter(id__in=[options["project_id"]] if "project_id" in options else [])
            with in_projects(*named.values_list("id", flat=True)):
                response = view(request, *args, **options)
                # A template's queries run when it is rendered, so that must happen in scope too.
                return response.render() if isinstance(response, SimpleTemplateResponse) else response

        return super().admin_view(scoped, cacheable)

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        wanted = request.GET.get("next", "")
        return redirect_to_login(
            wanted if url_has_allowed_host_and_scheme(wanted, None) else reverse("beekeeping:index")
        )

    def logout(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return redirect("account_logout")

    def app_index(self, request: HttpRequest, app_label: str, extra_context: dict[str, Any] | None = None) -> Any:
        return redirect("beekeeping:index")

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        context = {**self.each_context(request), "title": self.index_title}
        context |= index_context(request.user, request.GET.get("page", ""))
        return TemplateResponse(request, "beekeeping/index.html", context)


site = BeekeepingSite(name="beekeeping")
site.disable_action("delete_selected")
site.register(Project, ProjectAdmin)
site.register(Decision, DecisionAdmin)
site.register(Entry, EntryAdmin)
