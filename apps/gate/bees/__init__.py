"""Everything that is checked of one Bee. Verdicts are reached out here, from copies of what its guest returns."""
