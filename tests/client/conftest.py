from tests.client.desks import checker_in_process, lender, tree
from tests.swarm.building import build, quick_gate

__all__ = ["build", "checker_in_process", "lender", "quick_gate", "tree"]
