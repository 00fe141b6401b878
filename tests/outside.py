"""Other people's test data, which is kept beside the checkout and never in it."""

from pathlib import Path

import pytest

_ROOT = Path(__file__).parent.parent / "../shared/outside"


def outside(name):
    """The folder of that data set. Skips the test where it is absent."""
    if not (_ROOT / name).is_dir():
        pytest.skip(f"the {name} data set is not beside this checkout")
    return _ROOT / name
