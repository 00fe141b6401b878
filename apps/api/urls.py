"""The card door as JSON: start a project, fetch its card, hand in an answer. It calls what the pages call."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from apps.cells.models import Answer, Card
from apps.projects.access import signed_in, worked_on_by
from apps.projects.changes import Refused
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.swarm.answers import submit_answer
from apps.swarm.cards import next_card
from apps.swarm.founding import start_project
from apps.swarm.progress import Progress


class BoundedJSONParser(JSONParser):
    def parse(self, *args: Any, **options: Any) -> Any:
        try:
            return super().parse(*args, **options)
        except RecursionError:
            raise ParseError(_("The JSON is nested too deeply. Send one flat object.")) from None


class ProjectSerializer(serializers.ModelSerializer[Project]):
    next = serializers.SerializerMethodField()

    class Meta:
        model = Project
        fields = ["slug", "name", "goal", "next"]
        read_only_fields = ["slug", "name"]

    def get_next(self, project: Project) -> str:
        return Progress(project).next.code

    def create(self, validated_data: dict[str, Any]) -> Project:
        return start_project(goal=validated_data["goal"], by=self.context["request"].user)


class CardSerializer(serializers.Serializer[Card]):
    id = serializers.IntegerField()
    role = serializers.CharField()
    skill = serializers.CharField()
    text = serializers.CharField()


class AnswerSerializer(serializers.Serializer[Answer]):
    id = serializers.IntegerField(read_only=True)
    card = serializers.IntegerField(source="card_id", min_value=1, max_value=2**62)
    text = serializers.CharField(write_only=True, trim_whitespace=False)
    model = serializers.CharField(max_length=80, default="", allow_blank=True)
    status = serializers.CharField(read_only=True)
    problems = serializers.ListField(child=serializers.CharField(), read_only=True)


class ProjectViewSet(mixins.CreateModelMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[Project]):
    serializer_class = ProjectSerializer
    parser_classes = [BoundedJSONParser]
    lookup_field = "slug"
    lookup_value_regex = "[-a-zA-Z0-9_]+"

    def get_queryset(self) -> Any:
        return worked_on_by(self.request.user)

    @action(detail=True)
    def card(self, request: Request, slug: str) -> Response:
        card = next_card(self.get_object())
        return Response(CardSerializer(card).data) if card else Response(status=status.HTTP_204_NO_CONTENT)

    @action(detail=True, methods=["post"])
    def answers(self, request: Request, slug: str) -> Response:
        project, given = self.get_object(), AnswerSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        with in_projects(project.id):
            card = get_object_or_404(Card.objects, id=given.validated_data.pop("card_id"))
        try:
            answer = submit_answer(card=card, by=signed_in(request), **given.validated_data)
        except Refused as refusal:
            raise serializers.ValidationError({"text": [str(refusal)]}) from None
        return Response(AnswerSerializer(answer).data, status.HTTP_202_ACCEPTED)

    @action(detail=True, url_path=r"answers/(?P<number>[0-9]{1,18})")
    def answer(self, request: Request, slug: str, number: str) -> Response:
        with in_projects(self.get_object().id):
            return Response(AnswerSerializer(get_object_or_404(Answer.objects, id=number, by=request.user.pk)).data)


router = SimpleRouter()
router.register("projects", ProjectViewSet, basename="api-project")
urlpatterns = router.urls
