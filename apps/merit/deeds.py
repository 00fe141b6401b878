"""The kinds of deed."""

CONFIRMED, REJECTED, LAPSED = "confirmed", "rejected", "lapsed"
"""Of cells: one paid, one failed again or was refuted, or a lease ran out."""

GUARDED, CAUGHT, FOUND = "guarded", "caught", "found"
"""Of guards: an approval was counted, a trap was caught, or a real mistake was found."""
OVERTURNED, MISSED, SILENT = "overturned", "missed", "silent"

SCOUTED, ASSEMBLED, FOUNDED, FINISHED, HOSTED = "scouted", "assembled", "founded", "finished", "hosted"
"""These are only for trophies."""

CONTRIBUTIONS = (CONFIRMED, GUARDED)
