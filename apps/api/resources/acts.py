"""Every decision that an owner makes in Beekeeping. One that names a hash or an id is refused if that has moved on."""

from typing import Any

from django.urls import URLPattern, path

from apps.api.endpoints import Handler, OwnersEndpoint, operation
from apps.api.forms import shape_of, valid
from apps.api.resources.steering import SteerersEndpoint
from apps.api.shapes import Done
from apps.beekeeping.acts import ACTS
from apps.beekeeping.acts.base import Act
from apps.beekeeping.acts.steering import Steering


def _route(name: str, kind: type[Act]) -> URLPattern:
    base: Any = SteerersEndpoint if issubclass(kind, Steering) else OwnersEndpoint

    class Decide(base):  # type: ignore[misc]
        __doc__ = kind.__doc__

        @operation(body=shape_of(f"{kind.__name__}Act", kind.base_fields), gives=Done)
        def post(self, **given: Any) -> dict[str, str]:
            act = valid(kind(given))
            act.carry_out(self.project, self.person)
            return {"message": act.done}

    view: Handler = Decide.as_view()
    return path(f"projects/<slug:slug>/acts/{name}/", view, name=f"api_act_{name}")


urls = [_route(name, kind) for name, kind in ACTS.items()]
