import pytest

from tests.runtime.sides import BrowserSide, ServerSide


@pytest.fixture(params=[ServerSide, BrowserSide], ids=["server", "browser"])
def side(request):
    return request.param
