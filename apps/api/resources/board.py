"""The board holds what earlier answers found out. Cards quote it."""

from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import ReadersEndpoint, Shape, operation
from apps.board import models
from apps.board.access import notes_for
from apps.cells.models import Role


class Note(Shape):
    id = s.IntegerField()
    kind = s.ChoiceField(models.Note.Kind.choices)
    text = s.CharField()
    role = s.ChoiceField(Role.choices)
    cell = s.IntegerField(source="cell_id")
    is_from_gate = s.BooleanField(help_text="Otherwise it is a model's own word.")
    at = s.DateTimeField()


class Board(ReadersEndpoint):
    @operation(lists=Note, keys=True)
    def get(self) -> list[models.Note]:
        """List the board's notes, the latest first.

        You get those of Scouts and Architects, and your own. The owner gets all.
        """
        return self.page(notes_for(self.request.user, self.project))


urls = [path("projects/<slug:slug>/board/", Board.as_view(), name="api_board")]
