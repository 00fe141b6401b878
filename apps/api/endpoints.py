"""What every endpoint is made of: whom it lets in, and one declaration that both checks and documents each method."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from contextvars import ContextVar
from functools import cache, wraps
from typing import Any, ClassVar

from django.http import Http404, HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.generics import GenericAPIView
from rest_framework.pagination import PageNumberPagination
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from apps.accounts.models import User
from apps.projects.access import Circle, access_within, owned_by, require_operator, signed_in, visible_to, worked_on_by
from apps.projects.models import Project
from apps.projects.scope import in_projects

Shape = Serializer[Any]
Handler = Callable[..., Any]

asking: ContextVar[Request] = ContextVar("asking")
"""The request whose answer is being shown."""


class Pages(PageNumberPagination):
    page_size, max_page_size, page_size_query_param = 50, 200, "page_size"

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        """The stock one says "or null" in a way that OpenAPI 3.1 has dropped."""
        link = {"type": ["string", "null"], "format": "uri"}
        fields = {"count": {"type": "integer"}, "next": link, "previous": link, "results": schema}
        return {"type": "object", "required": list(fields), "properties": fields}


@cache
def _made(shape: type[Shape]) -> Shape:
    """Making one copies all its fields, which costs more than using it. So it must keep nothing of a request."""
    return shape()


def _checked(shape: type[Shape] | None, sent: Any) -> dict[str, Any]:
    if shape is None:
        return {}
    return dict(_made(shape).run_validation(sent))


def _body(shape: type[Shape] | None, request: Request) -> dict[str, Any]:
    """A field with a mistyped name is refused, since dropping it would lose what it said."""
    if shape and (unknown := [name[:80] for name in request.data if name not in shape._declared_fields][:10]):
        raise ValidationError({name: [_("There is no such field. Check its name.")] for name in unknown})
    return _checked(shape, request.data) if shape else {}


def operation(
    *,
    query: type[Shape] | None = None,
    body: type[Shape] | None = None,
    gives: type[Shape] | None = None,
    lists: type[Shape] | None = None,
    status: int = 200,
    also: Mapping[Any, Any] | None = None,
    keys: bool = False,
    **described: Any,
) -> Callable[[Handler], Handler]:
    """The method is called with the checked fields of the path, `query` and `body`. Its docstring is the reference.

    It returns what `gives` shows, the rows from `self.page` that `lists` shows, None for a 204, or a response of its
    own that `also` describes. `keys` opens it to signed requests, and is only for what a contributor needs.
    """
    shown = lists(many=True) if lists else gives
    responses = {**({status: shown} if shown else {}), **(also or {})} or {204: None}
    parameters = [*([query] if query else []), *described.pop("parameters", [])]

    def decorate(method: Handler) -> Handler:
        @wraps(method)
        def handle(view: "Endpoint", request: Request, **path: Any) -> HttpResponseBase:
            path.pop("slug", None)
            result = method(view, **path, **_checked(query, request.query_params), **_body(body, request))
            if isinstance(result, HttpResponseBase):
                return result
            asking.set(request)
            if lists:
                return view.get_paginated_response([_made(lists).to_representation(each) for each in result])
            if gives and result is not None:
                return Response(_made(gives).to_representation(result), status)
            return Response(status=204)

        handle.takes_keys = keys  # type: ignore[attr-defined]
        return extend_schema(parameters=parameters, request=body, responses=responses, **described)(handle)

    return decorate


class Endpoint(GenericAPIView[Any]):
    who = "Anyone who is signed in."
    """For the reference."""
    pagination_class = Pages

    @property
    def default_response_headers(self) -> dict[str, str]:
        return super().default_response_headers | {"Cache-Control": "no-store"}

    @property
    def person(self) -> User:
        return signed_in(self.request)

    def page(self, rows: Any) -> list[Any]:
        return list(self.paginate_queryset(rows) or [])


class PublicEndpoint(Endpoint):
    who = "Anyone."
    permission_classes = [AllowAny]


class OperatorsEndpoint(Endpoint):
    who = "Whoever runs the site."

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        require_operator(request.user)


class ProjectEndpoint(Endpoint):
    """It answers with its project, and no other, in scope."""

    who = "Anyone signed in who may see the project."
    within: ClassVar[Circle] = visible_to
    project: Project

    def dispatch(self, request: HttpRequest, *args: Any, **path: Any) -> HttpResponseBase:
        with ExitStack() as self._scope:
            return super().dispatch(request, *args, **path)

    def initial(self, request: Request, *args: Any, **path: Any) -> None:
        super().initial(request, *args, **path)
        self.project = self.find(path["slug"])
        self._scope.enter_context(in_projects(self.project.id))

    def find(self, slug: str) -> Project:
        return access_within(type(self).within, self.request.user, slug)


class ReadersEndpoint(ProjectEndpoint):
    who = "The project's people, and anyone if it is public."
    permission_classes = [AllowAny]


class WorkersEndpoint(ProjectEndpoint):
    who = "The project's owner, members and volunteers."
    within = worked_on_by


class OwnersEndpoint(ProjectEndpoint):
    who = "The project's owner."
    within = owned_by


@extend_schema(exclude=True)
class Nowhere(PublicEndpoint):
    """An address that is not the API's gets the same answer as one that is forbidden."""

    def initial(self, request: Request, *args: Any, **path: Any) -> None:
        raise Http404
