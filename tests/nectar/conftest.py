from tests.guards.conftest import bench, clock
from tests.swarm.building import build, quick_gate

__all__ = ["bench", "build", "clock", "quick_gate"]
