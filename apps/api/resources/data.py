"""The live app's records, whatever its rules say of who may see them. Open pages follow each change at once."""

import secrets
from itertools import islice
from typing import Any

from django.http import Http404, HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s
from rest_framework.parsers import MultiPartParser
from rest_framework.utils.urls import replace_query_param

from apps.api.endpoints import OwnersEndpoint, Shape, operation
from apps.api.forms import shape_of, valid
from apps.api.media import LARGEST
from apps.beehub.artifacts import digest
from apps.beekeeping.data_forms import ImportForm
from apps.formats.files import Json
from apps.formats.uploads import UNKNOWN_TYPE
from apps.hives.files.access import as_attachment
from apps.offline.exporting import as_download
from apps.records import collection as live
from apps.records.changes import Edit, Stale, add_record, correct_record, remove_record
from apps.records.downloads import download
from apps.records.exporting import export_collection, export_zip
from apps.records.importing import MOST_BYTES, import_records, preview_import
from apps.records.undoing import access_amendment, forget_amendment, preview_undo, undo_amendment
from apps.releases.amendments import undoable
from apps.releases.models import Amendment
from apps.runtime.storage import Row

_SAMPLED = 10


class Column(Shape):
    name = s.CharField()
    description = s.CharField()
    kinds = s.SerializerMethodField(help_text="The kinds of JSON that it may hold.")
    is_required = s.BooleanField(source="required")
    choices = s.ListField(help_text="Empty unless its type lists every value.")

    def get_kinds(self, column: Any) -> list[str]:
        return sorted(column.kinds)


class Collection(Shape):
    name = s.CharField()
    count = s.IntegerField()
    columns = s.SerializerMethodField()

    @extend_schema_field(Column(many=True))
    def get_columns(self, collection: live.Collection) -> Json:
        return Column(collection.table.columns.values(), many=True).data


class Record(Shape):
    place = s.IntegerField(source="added", help_text="Names it in addresses. No later record has the same.")
    version = s.SerializerMethodField(help_text="Changes whenever its content does.")
    content = s.DictField(source="data")

    def get_version(self, row: Row) -> str:
        return digest(row.data)


class Records(Shape):
    next = s.CharField(allow_null=True, help_text="The address of the next page.")
    results = Record(many=True)


class WhichRecords(Shape):
    q = s.CharField(max_length=200, default="", allow_blank=True, help_text="Words that each must mention.")
    before = s.IntegerField(min_value=0, max_value=LARGEST, required=False, help_text="A place.")


class Seen(Shape):
    version = s.CharField(required=False, help_text="If given, nothing happens unless the record still has it.")


class NewRecord(Shape):
    content = s.DictField(help_text="It must fit the collection's type.")


class Correction(NewRecord, Seen):
    pass


class Export(Shape):
    format = s.ChoiceField(["json", "csv"], default="json")


class Import(shape_of("ImportFile", ImportForm.base_fields)):  # type: ignore[misc]
    ticket = s.CharField(required=False, help_text="From the preview of this same file.")


class Imported(Shape):
    is_saved = s.BooleanField(help_text="False for a preview.")
    added = s.IntegerField()
    replaced = s.IntegerField()
    unchanged = s.IntegerField()
    sample = s.ListField(child=s.DictField(), help_text="The first few that are added or replaced, as they are read.")
    ticket = s.CharField()


class RecordChange(Shape):
    id = s.IntegerField()
    kind = s.ChoiceField(Amendment.Kind.choices)
    count = s.IntegerField(help_text="Its records, less those that have been undone.")
    at = s.DateTimeField()


class Reversal(Shape):
    now = s.DictField(allow_null=True)
    then = s.DictField(allow_null=True, help_text="What the record would be. Null on either side means no record.")


class UndoPreview(Shape):
    ready = s.IntegerField(help_text="Records that are as the change left them, and would be put back.")
    changed = s.IntegerField(help_text="Changed since. They are put back only with the ticket.")
    gone = s.IntegerField(help_text="Removed since. They stay removed.")
    unfit = s.IntegerField(help_text="Their earlier form does not fit the live type.")
    ready_sample = Reversal(many=True)
    changed_sample = Reversal(many=True)
    ticket = s.CharField()


class UndoRecords(Shape):
    ticket = s.CharField(required=False, help_text="From the preview, to overwrite the records that it calls changed.")


class UndoneRecords(Shape):
    undone = s.IntegerField()
    left = s.IntegerField()


class Collections(OwnersEndpoint):
    @operation(lists=Collection)
    def get(self) -> list[live.Collection]:
        """List the collections. There are none until the app is published."""
        return self.page(list(live.collections_of(self.project, self.person).values()))


class InCollection(OwnersEndpoint):
    def collection(self, name: str) -> live.Collection:
        return live.access_collection(self.project, name, self.person)


class ManyRecords(InCollection):
    @operation(query=WhichRecords, gives=Records, operation_id="projects_collections_records_list")
    def get(self, collection: str, q: str, before: int | None = None) -> Json:
        """List or search records, the newest first.

        A page holds 50 and begins at a record, so new ones shift none.
        """
        page, here = self.collection(collection).page(q, before=before), self.request.build_absolute_uri()
        return {"next": page.older and replace_query_param(here, "before", page.older), "results": page.rows}

    @operation(body=NewRecord, gives=Record, status=201)
    def post(self, collection: str, content: Json) -> Row:
        """Add a record.

        Leave out its `id`, and one is made.
        """
        found, content = self.collection(collection), {"id": secrets.token_hex(12)} | content
        add_record(found, content, by=self.person)
        return _as_seen(found.with_ids([content["id"]]).get(content["id"]))


def _as_seen(row: Row | None, version: str = "") -> Row:
    if row is None:
        raise Http404
    if version and version != digest(row.data):
        raise Stale
    return row


class OneRecord(InCollection):
    @operation(gives=Record)
    def get(self, collection: str, place: int) -> Row:
        """Read a record."""
        return _as_seen(self.collection(collection).at(place))

    @operation(body=Correction, gives=Record)
    def put(self, collection: str, place: int, content: Json, version: str = "") -> Row:
        """Replace a record's content. Its `id` stays."""
        found = self.collection(collection)
        correct_record(found, _as_seen(found.at(place), version), content, by=self.person)
        return _as_seen(found.at(place))

    @operation(query=Seen)
    def delete(self, collection: str, place: int, version: str = "") -> None:
        """Remove a record."""
        found = self.collection(collection)
        remove_record(found, _as_seen(found.at(place), version), by=self.person)


class RecordFile(InCollection):
    @operation(also={(200, UNKNOWN_TYPE): OpenApiTypes.BINARY})
    def get(self, collection: str, place: int, file_id: str) -> HttpResponseBase:
        """Download an uploaded file that a record holds."""
        return as_attachment(self.collection(collection).file_at(place, file_id))


class Exports(InCollection):
    @operation(body=Export, also={(200, "application/json"): list[dict[str, Any]], (200, "text/csv"): OpenApiTypes.STR})
    def post(self, collection: str, format: str) -> HttpResponseBase:
        """Download a collection as a file.

        It is a POST because the project's registry notes it.
        """
        name, as_csv = self.collection(collection).name, format == "csv"
        return download(
            f"{name}.{format}",
            "text/csv; charset=utf-8" if as_csv else "application/json",
            lambda file: export_collection(self.project, name, file, as_csv=as_csv, by=self.person),
        )


class Imports(InCollection):
    parser_classes = [MultiPartParser]

    @operation(body=Import, gives=Imported)
    def post(self, collection: str, ticket: str = "", **given: Any) -> Json:
        """Import a CSV or JSON file, in two steps.

        Without a `ticket` this is a preview, and saves nothing. Send the same file again with the preview's ticket to
        save exactly what it showed, all or none.
        """
        found, form = self.collection(collection), valid(ImportForm(given, self.request.FILES))
        content = form.cleaned_data["file"].read(MOST_BYTES + 1)
        if ticket:
            done = import_records(found, content, form.notation, ticket, by=self.person)
        else:
            done = preview_import(found, content, form.notation)
        counts = {"added": len(done.added), "replaced": len(done.replaced), "unchanged": done.unchanged}
        sample = [*done.added[:_SAMPLED], *(after for _before, after in done.replaced[:_SAMPLED])]
        return counts | {"is_saved": bool(ticket), "sample": sample, "ticket": done.ticket}


class Changes(InCollection):
    @operation(lists=RecordChange)
    def get(self, collection: str) -> list[Amendment]:
        """List your corrections, removals, imports and undos that can be undone, the latest first."""
        return self.page(undoable(self.collection(collection).name))


def _sample(edits: dict[int, Edit]) -> list[Json]:
    return [{"now": now and now.data, "then": then} for now, then in islice(edits.values(), _SAMPLED)]


class OneChange(InCollection):
    @operation(gives=UndoPreview)
    def get(self, collection: str, change: int) -> Json:
        """Preview the undoing of a change."""
        found = self.collection(collection)
        undo = preview_undo(found, access_amendment(found, change))
        counts = {"ready": len(undo.ready), "changed": len(undo.changed), "gone": undo.gone, "unfit": undo.unfit}
        samples = {"ready_sample": _sample(undo.ready), "changed_sample": _sample(undo.changed)}
        return counts | samples | {"ticket": undo.ticket}

    @operation(body=UndoRecords, gives=UndoneRecords)
    def post(self, collection: str, change: int, ticket: str = "") -> Json:
        """Undo a change.

        Without a `ticket`, records that have changed since are left as they are.
        """
        found = self.collection(collection)
        undone, left = undo_amendment(found, access_amendment(found, change), by=self.person, ticket=ticket)
        return {"undone": undone, "left": left}

    @operation()
    def delete(self, collection: str, change: int) -> None:
        """Make a change final, by erasing what is kept to undo it."""
        found = self.collection(collection)
        forget_amendment(found, access_amendment(found, change), by=self.person)


class Download(OwnersEndpoint):
    @operation(also={(200, "application/zip"): OpenApiTypes.BINARY})
    def post(self) -> HttpResponseBase:
        """Download the live app with all its data."""
        project, by = self.project, self.person
        return download(f"{project.slug}.zip", "application/zip", lambda file: export_zip(project, file, by=by))


class OneFile(OwnersEndpoint):
    @operation(also={(200, "text/html"): OpenApiTypes.STR})
    def post(self) -> HttpResponseBase:
        """Download the live app as one HTML file that works offline.

        An app that needs a server is refused, with the reasons.
        """
        return as_download(self.project, by=self.person)


_IN = "projects/<slug:slug>/collections/<str:collection>/"
urls = [
    path("projects/<slug:slug>/collections/", Collections.as_view(), name="api_collections"),
    path(f"{_IN}records/", ManyRecords.as_view(), name="api_records"),
    path(f"{_IN}records/<id:place>/", OneRecord.as_view(), name="api_record"),
    path(f"{_IN}records/<id:place>/files/<slug:file_id>/", RecordFile.as_view(), name="api_record_file"),
    path(f"{_IN}changes/", Changes.as_view(), name="api_record_changes"),
    path(f"{_IN}changes/<id:change>/", OneChange.as_view(), name="api_record_change"),
    path(f"{_IN}export/", Exports.as_view(), name="api_export"),
    path(f"{_IN}import/", Imports.as_view(), name="api_import"),
    path("projects/<slug:slug>/download/", Download.as_view(), name="api_download"),
    path("projects/<slug:slug>/one-file/", OneFile.as_view(), name="api_one_file"),
]
