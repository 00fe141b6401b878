"""What a driver is doing that its journal does not say."""

from pydantic import ValidationError

from apps.disk import put
from apps.repair.approvals import Approval
from apps.repair.folder import Folder
from apps.repair.rules.wants import Value


class Status(Value):
    proposal: Approval | None = None
    """While this is set, the run waits for the person to approve it."""
    calling: dict[str, str] = {}
    """The model that the engine is asking, by the card's name."""
    most_calls: int = 0
    most_tokens: int = 0


def read_status(folder: Folder) -> Status:
    """It is current only while `folder.is_driven`."""
    try:
        return Status.model_validate_json((folder.path / "status.json").read_bytes())
    except (OSError, ValidationError):
        return Status()


def write_status(folder: Folder, status: Status) -> None:
    put(folder.path / "status.json", status.model_dump_json())
