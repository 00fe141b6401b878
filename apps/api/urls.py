from django.urls import path, re_path

from apps.api.endpoints import Nowhere
from apps.api.reference import reference_page
from apps.api.resources import (
    activity,
    acts,
    autopilot,
    beehub,
    board,
    building,
    cards,
    data,
    devices,
    events,
    features,
    governance,
    guards,
    guests,
    mail,
    me,
    memory,
    moderation,
    nectar,
    people,
    projects,
    releases,
    site,
    skills,
    steering,
    work,
)
from apps.api.schema import schema_view

_RESOURCES = (
    site,
    beehub,
    me,
    mail,
    devices,
    projects,
    guests,
    work,
    cards,
    guards,
    board,
    memory,
    building,
    features,
    skills,
    steering,
    acts,
    releases,
    events,
    people,
    data,
    activity,
    autopilot,
    governance,
    nectar,
    moderation,
)

urlpatterns = [
    path("docs/", reference_page, name="api_docs"),
    path("schema/", schema_view, name="api_schema"),
    *(url for resource in _RESOURCES for url in resource.urls),
    re_path(r"^(?!docs$|schema$)", Nowhere.as_view(), name="api_nowhere"),
]
