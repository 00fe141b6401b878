import pytest

from apps.finding import meaning
from tests.conftest import unavailable


@pytest.fixture
def by_meaning(settings):
    """The real model, which is downloaded once."""
    settings.SEARCH_BY = "meaning"
    try:
        meaning.download()
    except Exception as error:
        unavailable(f"{meaning.MODEL} cannot be had: {error}")
