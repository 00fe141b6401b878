"""Every address that the site answers, found by walking what it really routes."""

from dataclasses import dataclass

from django.urls import get_resolver, reverse


@dataclass(frozen=True)
class Route:
    name: str
    """With its namespace. For one that has none, its pattern."""
    pattern: str
    parameters: tuple[str, ...]
    view: object

    def url(self, names):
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
    return list(_walk(get_resolver().url_patterns))
