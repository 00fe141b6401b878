"""What every log line goes through. Paths and query strings hold sign-in links and codes, so lines name routes."""

import logging
from contextvars import ContextVar

request_id: ContextVar[str] = ContextVar("request_id", default="")


class Discreet(logging.Filter):
    """Adds the request's id, and takes its path out of what Django and Daphne say."""

    def filter(self, record: logging.LogRecord) -> bool:
        if current := request_id.get():
            record.request_id = current
        if (request := vars(record).pop("request", None)) is not None:
            match = getattr(request, "resolver_match", None)
            record.msg, record.args = "A request for %s failed", (match.view_name if match else "no route",)
        elif record.name == "daphne.server" and str(record.msg).startswith("Application instance"):
            record.msg, record.args = "A request went on after its client had left, and was stopped", ()
        return True
