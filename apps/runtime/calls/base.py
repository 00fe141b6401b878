"""What the host gives a System Bee that needs a permission, on the server."""

from collections.abc import Callable
from dataclasses import dataclass

from apps.formats.files import Json
from apps.runtime.envelope import Envelope
from apps.runtime.overlay import Overlay
from apps.runtime.program import Program
from apps.runtime.storage import Allowance, Errand, Message


@dataclass(frozen=True)
class Calling:
    """Whatever a handler writes to `overlay` or adds to `deeds` is undone if its Dance fails."""

    program: Program
    overlay: Overlay
    deeds: list[Message | Errand | Envelope]
    """An Envelope is delivered to the Hive itself."""
    now: int
    user: Json
    """None when the app itself acts."""
    tab: str | None
    """The address of the tab from which that person acted."""
    as_app: bool
    call: str | None
    """What the `__Result__` must name, if the step waits."""
    new_id: Callable[[], str]
    allowance: Allowance


Handler = Callable[[Calling, Json], Json]
"""Takes the step's input, which fits its type, and gives its result."""
