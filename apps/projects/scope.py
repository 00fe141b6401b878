"""Tenant scoping. A query on a project's data fails unless some project is in scope, and sees only those that are."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, Literal, TypeVar, cast
from uuid import UUID

from django.db import models

from config import prepared as unscoped
from config.prepared import Arguments, Row, Update

Scope = tuple[UUID, ...] | Literal["all"]
M = TypeVar("M", bound=models.Model)

_scope: ContextVar[Scope | None] = ContextVar("scope", default=None)


class OutOfScope(Exception):
    """A fault in Waggle: it touched tenant data without saying whose."""


@contextmanager
def _entered(scope: Scope) -> Iterator[None]:
    token = _scope.set(scope)
    try:
        yield
    finally:
        _scope.reset(token)


def in_projects(*ids: UUID) -> AbstractContextManager[None]:
    return _entered(ids)


def across_projects() -> AbstractContextManager[None]:
    """For sweeps, which look for due work and then enter each project."""
    return _entered("all")


def require_in_scope(project_id: UUID) -> None:
    scope = _scope.get()
    if scope is None or (scope != "all" and project_id not in scope):
        raise OutOfScope(project_id)


def _in_scope(build: Any, prepare: Any, run: Callable[[Any], Any]) -> Any:
    def within(is_across: bool, project_id: UUID, *arguments: Any) -> Any:
        with across_projects() if is_across else in_projects(project_id):
            return build(*arguments)

    run_in = prepare(within)

    @wraps(build)
    def run_here(*arguments: Any) -> Any:
        match _scope.get():
            case "all":
                return run_in(True, None, *arguments)
            case (project_id,):
                return run_in(False, project_id, *arguments)
        return run(build(*arguments))

    return run_here


def prepared(build: Callable[[*Arguments], models.QuerySet[Any, Row]]) -> Callable[[*Arguments], list[Row]]:
    """As in `config.prepared`, in the caller's scope. Unless that is one project or all, it is an ordinary query."""
    return cast("Callable[[*Arguments], list[Row]]", _in_scope(build, unscoped.prepared, list))


def prepared_update(build: Callable[[*Arguments], Update]) -> Callable[[*Arguments], int]:
    run = _in_scope(build, unscoped.prepared_update, lambda update: update[0].update(**update[1]))
    return cast("Callable[[*Arguments], int]", run)


class TenantManager(models.Manager[M]):
    def get_queryset(self) -> models.QuerySet[M]:
        scope, rows = _scope.get(), super().get_queryset()
        if scope is None:
            raise OutOfScope(self.model.__name__)
        if scope == "all":
            return rows
        return rows.filter(project_id=scope[0]) if len(scope) == 1 else rows.filter(project_id__in=scope)

    def bulk_create(self, objs: Iterable[M], *args: Any, **options: Any) -> list[M]:
        """It skips `save`, which is where a single row is checked."""
        rows: list[Any] = list(objs)
        for project_id in {row.project_id for row in rows}:
            require_in_scope(project_id)
        return super().bulk_create(rows, *args, **options)
