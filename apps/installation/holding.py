"""A restored site may be a trial beside the original, and would send every mail and pay for every call a second time.

So each sweep that acts outside asks `is_held` first. Its work stays in the database until the operator resumes.
"""

from apps.installation.models import Hold


def hold() -> None:
    Hold.objects.get_or_create()


def is_held() -> bool:
    return Hold.objects.exists()


def resume() -> bool:
    """False if nothing was held."""
    return Hold.objects.all().delete()[0] > 0
