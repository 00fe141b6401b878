"""Views as a screen draws them, for tests that need no screen."""

from apps.gate.controls import Controls


def node(tag, *children, on=None, **attrs):
    """Its `name` is also its label and its id."""
    label = {"aria-label": attrs["name"]} if "name" in attrs else {}
    return {"tag": tag, "id": attrs.get("name", ""), "attrs": label | attrs, "on": on or {}, "children": list(children)}


def drawn(*view):
    controls = Controls()
    controls.draw(list(view))
    return controls
