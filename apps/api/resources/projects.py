"""A project is a goal, its people, its work and its app. It is named by its `slug`."""

from typing import Any

from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import Endpoint, ReadersEndpoint, Shape, operation
from apps.api.forms import shape_of, valid
from apps.projects import models
from apps.swarm.forms import GoalForm
from apps.swarm.founding import start_project


class Project(Shape):
    slug = s.CharField()
    name = s.CharField()


class Projects(Endpoint):
    @operation(body=shape_of("NewProject", GoalForm.base_fields), gives=Project, status=201)
    def post(self, **given: Any) -> models.Project:
        """Start a project from a sentence."""
        return start_project(goal=valid(GoalForm(given)).cleaned_data["goal"], by=self.person)


class OneProject(ReadersEndpoint):
    @operation(gives=Project)
    def get(self) -> models.Project:
        """Read a project."""
        return self.project


urls = [
    path("projects/", Projects.as_view(), name="api_projects"),
    path("projects/<slug:slug>/", OneProject.as_view(), name="api_project"),
]
