"""Every address that the site answers, found by walking what it really routes."""

from dataclasses import dataclass

from django.urls import get_resolver, reverse

_OTHER_MEANINGS = {"pane": {"name": "Ann"}, "beekeeping:example": {"name": "blank"}}
_CATCH_ALLS = {
    "beekeeping/(?P<url>.*)$": "/beekeeping/projects/project/%(project_id)s/delete/",
    "api_nowhere": "/api/v1/projects/%(slug)s/nowhere/",
}


@dataclass(frozen=True)
class Route:
    name: str
    """With its namespace. For one that has none, its pattern."""
    pattern: str
    parameters: tuple[str, ...]
    view: object

    def url(self, names):
        if self.name in _CATCH_ALLS:
            return _CATCH_ALLS[self.name] % names
        names = names | _OTHER_MEANINGS.get(self.name, {})
        return reverse(self.name, kwargs={each: names[each] for each in self.parameters})


def _walk(patterns, prefix="", namespace="", inherited=()):
    for each in patterns:
        pattern, parameters = prefix + str(each.pattern), (*inherited, *each.pattern.regex.groupindex)
        if hasattr(each, "url_patterns"):
            inner = f"{namespace}{each.namespace}:" if each.namespace else namespace
            yield from _walk(each.url_patterns, pattern, inner, parameters)
        else:
            yield Route(namespace + each.name if each.name else pattern, pattern, parameters, each.callback)


def routes():
    """Of two with one name and address, the first answers."""
    found = {}
    for route in _walk(get_resolver().url_patterns):
        assert found.setdefault(route.name, route).pattern == route.pattern
    return list(found.values())
