"""A form made from a record's type, and the form that takes a file."""

import re
from functools import cache
from urllib.parse import quote
from zoneinfo import ZoneInfo, available_timezones

from django import forms
from django.http import QueryDict
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.formats.files import Json, parse_json
from apps.formats.text import legible
from apps.formats.uploads import is_file
from apps.records.cells import as_json, is_time, value_of
from apps.records.columns import ABSENT, Column, Table, Time
from apps.records.notation import PLAIN, Notation, Unreadable, moment_of

_LONGEST_LINE = 80
Typed = str | list[str]


def _is_lines(column: Column, value: Json) -> bool:
    """Whether it is a list that can be typed one item to a line."""
    items = value if isinstance(value, list) else []
    simple = column.kind == "array" and column.item is not None and column.item.kind in ("string", "number")
    return simple and all(str(item).strip() and not re.search("[\r\n]", str(item)) for item in items)


def shown(column: Column, value: Json) -> str:
    """For reading."""
    if value is ABSENT or value is None:
        return ""
    if isinstance(value, bool):
        return gettext("Yes") if value else gettext("No")
    if is_time(column, value) and (moment := moment_of(value)):
        return moment.isoformat(" ", "minutes").removesuffix("+00:00")
    if isinstance(value, list):
        return ", ".join(shown(column.item or column, item) for item in value)
    if is_file(value):
        return f"{legible(str(value['name']))} ({filesizeformat(value['size'])})"
    if isinstance(value, dict):
        inner = Column("", frozenset())
        return "; ".join(f"{legible(name)}: {shown(inner, item)}" for name, item in value.items())
    return str(legible(str(value)))


def _typed(column: Column, value: Json) -> str:
    """For editing."""
    if value is ABSENT or value is None:
        return ""
    if is_time(column, value) and (moment := moment_of(value)):
        return moment.isoformat(timespec="minutes").removesuffix("+00:00")
    if isinstance(value, list) and column.item and _is_lines(column, value):
        return "\n".join(_typed(column.item, item) for item in value)
    return str(legible(value if isinstance(value, str) else as_json(value)))


def _options(column: Column) -> list[tuple[str, str]]:
    values = (True, False) if column.kind == "boolean" else column.choices
    return [(_typed(column, each), shown(column, each)) for each in values if each not in (None, "")]


def _field(column: Column, value: Json) -> forms.Field:
    initial: Typed = _typed(column, value)
    widget: forms.Widget = forms.TextInput()
    hints = [legible(column.description)]
    if options := [(_typed(column, value), shown(column, value))] if is_file(value) else _options(column):
        widget = forms.Select(choices=[("", "—"), *options])
    elif column.kind == "array" and column.item and (options := _options(column.item)):
        widget = forms.CheckboxSelectMultiple(choices=options)
        initial = [_typed(column.item, item) for item in value] if isinstance(value, list) else []
    elif is_time(column, value) or (column.time is Time.SURELY and not initial):
        widget = forms.TextInput({"type": "datetime-local"})
        hints.append(gettext("In UTC."))
    elif column.kind == "number" and column.time is Time.NO:
        widget = forms.NumberInput({"step": "any"})
    elif column.kind == "number":
        hints.append(gettext("A number, or a time in UTC such as 2030-01-31 09:00."))
    elif _is_lines(column, value):
        widget = forms.Textarea({"rows": 3})
        hints.append(gettext("One on each line."))
    elif column.kinds & {"array", "object"}:
        widget = forms.Textarea({"rows": 5, "class": "code"})
        hints.append(gettext("Keep the brackets, commas and quotation marks."))
    elif len(initial) > _LONGEST_LINE or re.search("[\r\n]", str(initial)):
        widget = forms.Textarea({"rows": 5})
    if column.name == "id":
        hints = [gettext("Leave it empty, and one is made for you.")]
    label, help_text = legible(column.label), " ".join(filter(None, hints))
    return forms.Field(widget=widget, initial=initial, required=False, label=label, help_text=help_text)


def _as_sent(typed: Typed | None) -> Typed:
    """A browser sends every line break as CRLF, and ticks in the order shown."""
    return sorted(set(typed)) if isinstance(typed, list) else re.sub("\r\n?", "\n", typed or "")


class RecordForm(forms.Form):
    """A field that is left as it was shown keeps its exact value, even one that a form cannot spell."""

    def __init__(self, table: Table, record: Json, data: QueryDict | None = None) -> None:
        super().__init__(data, label_suffix="")
        self._table, self._values = table, table.values(record)
        self._is_new = "id" not in record
        self.edits: dict[str, Json] = {}
        first, *others = table.columns.values()
        columns = [*others, first] if self._is_new else others
        self._columns = {f"f-{quote(column.name, errors='replace')}": column for column in columns}
        for key, column in self._columns.items():
            self.fields[key] = _field(column, self._values[column.name])

    @property
    def record(self) -> Json:
        return self._table.record(self._values | self.edits)

    def _value(self, column: Column, typed: Typed) -> Json:
        if column.item and (isinstance(typed, list) or _is_lines(column, self._values[column.name])):
            lines = typed if isinstance(typed, list) else typed.split("\n")
            return [value_of(column.item, line, PLAIN) for line in lines if line.strip()] or column.blank
        return value_of(column, str(typed), PLAIN)

    def clean(self) -> None:
        for key, column in self._columns.items():
            # A page from before a release does not send the fields that it added.
            if self.fields[key].widget.value_omitted_from_data(self.data, self.files, key) and not self._is_new:
                continue
            if (typed := _as_sent(self[key].data)) != _as_sent(self.fields[key].initial) or self._is_new:
                try:
                    self.edits[column.name] = self._value(column, typed)
                except Unreadable as cause:
                    self.add_error(key, str(cause))

    def refuse(self, cause: str) -> None:
        """Beside the field that the validator names, if it is one of ours."""
        named = re.match("“([^”.]*)", cause)
        self.add_error(
            next((key for key, each in self._columns.items() if named and each.name == named[1]), None), cause
        )

    def carry_over(self, earlier: "RecordForm") -> None:
        """Show what was typed into a form for an older state of the record, and what each field now holds."""
        for key, column in self._columns.items():
            if column.name in earlier.edits and key in earlier.fields:
                self.initial[key] = earlier[key].data
                now = shown(column, self._values[column.name])
                self.fields[key].help_text = gettext("Your change. The app now has: “%(now)s”.") % {"now": now}


def seen_in(data: QueryDict) -> Json:
    """The record as the page that sent this showed it, or None."""
    try:
        record = parse_json(data.get("seen", ""))
    except ValueError:
        return None
    return record if isinstance(record, dict) and isinstance(record.get("id"), str) else None


@cache
def _zones() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in ["UTC", *sorted(available_timezones() - {"UTC", "localtime"})]]


class ImportForm(forms.Form):
    file = forms.FileField(
        label=_("A CSV or JSON file"),
        allow_empty_file=True,
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.json"}),
        error_messages={"required": _("Choose a file first.")},
    )
    decimal = forms.ChoiceField(
        label=_("Numbers are written"),
        required=False,
        choices=[("", _("As the file shows")), (".", "1,234.5"), (",", "1.234,5")],
    )
    first = forms.ChoiceField(
        label=_("Dates are written"),
        required=False,
        choices=[
            ("", _("As the file shows")),
            ("day", _("Day first: 31/1/2030")),
            ("month", _("Month first: 1/31/2030")),
        ],
    )
    zone = forms.ChoiceField(label=_("Times are in"), required=False, choices=_zones)

    @property
    def notation(self) -> Notation:
        chosen = self.cleaned_data
        return Notation(chosen["decimal"], chosen["first"], ZoneInfo(chosen["zone"] or "UTC"))
