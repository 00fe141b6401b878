import logging

from celery import shared_task
from django.conf import settings

from apps.beekeeping.notices import remind_operator, tell_of_councils, tell_owners
from apps.hives.database import reconnecting
from apps.installation.holding import is_held

logger = logging.getLogger(__name__)


@shared_task(name="beekeeping.send_notices")
def send_notices() -> None:
    if settings.HAS_MAIL:
        try:
            with reconnecting():
                if is_held():
                    return
                tell_owners()
                tell_of_councils()
                remind_operator()
        except OSError as error:
            logger.warning("Notices wait until the mail server takes them: %s", error)
