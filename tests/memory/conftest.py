from tests.finding.conftest import by_meaning
from tests.swarm.building import build, quick_gate

__all__ = ["build", "by_meaning", "quick_gate"]
