"""HTML as a tree, in which a string can only ever be text."""

from xml.etree.ElementTree import Element, tostring

Child = Element | str | None


def tag(name: str, *children: Child, **attributes: object) -> Element:
    """`name` may carry classes, as in `p.muted`. An underscore in an attribute's name is a hyphen."""
    name, *classes = name.split(".")
    element = Element(name, {key.replace("_", "-"): str(value) for key, value in attributes.items()})
    if classes:
        element.set("class", " ".join(classes))
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif child and len(element):
            element[-1].tail = (element[-1].tail or "") + child
        elif child:
            element.text = (element.text or "") + child
    return element


def html(element: Element) -> bytes:
    return tostring(element, "unicode", method="html").encode(errors="replace")
