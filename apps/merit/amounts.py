"""What each piece of work is worth. Nectar is counted in milligrams, and shares in millionths."""

from collections.abc import Mapping
from typing import TypeVar

K = TypeVar("K")

GRAM, SHARE = 1000, 1_000_000

# A design and a screen assemble other cells. No check can confirm a review or a ruling, and a repair can be provoked.
CELLS = {
    "plan": 6 * GRAM,
    "split": 6 * GRAM,
    "design": 12 * GRAM,
    "tests": 6 * GRAM,
    "bee": 6 * GRAM,
    "screen": 12 * GRAM,
    "repair": 3 * GRAM,
    "review": 3 * GRAM,
    "ruling": 1 * GRAM,
    "skill": 3 * GRAM,
    "repo-tests": 6 * GRAM,
    "repo-code": 6 * GRAM,
    "repo-check": 3 * GRAM,
    # A Skill's trial repeats work, and adds nothing to the app.
    **{f"try-{kind}": 1 * GRAM for kind in ("plan", "split", "design", "tests", "bee", "screen", "review")},
}
A_LEVEL = CELLS["split"] // 4
"""For each level of features under a split."""
A_VERDICT, A_PROVEN_CATCH, A_COUNTEREXAMPLE = CELLS["bee"] // 5, 12 * GRAM, 6 * GRAM
MOST_BONUS = 80 * GRAM
OWNERS_PERCENT = 5

GUARD, TRAP, FINDING, HEIGHT, BONUS, OWNERS_PART = "guard", "trap", "finding", "height", "bonus", "owner"
"""The causes of an award, besides each kind of cell."""


def split(amount: int, weights: Mapping[K, int]) -> dict[K, int]:
    """In proportion, with nothing left over: the largest remainders get the odd units, and of equal ones the first."""
    total = sum(weights.values())
    parts = {key: amount * weight // total for key, weight in weights.items()}
    for key in sorted(weights, key=lambda key: -(amount * weights[key] % total))[: amount - sum(parts.values())]:
        parts[key] += 1
    return parts
