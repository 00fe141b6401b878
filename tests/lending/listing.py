"""`python -m tests.lending.listing` writes the list of Waggle's own files again, from what git tracks."""

from apps.lending.wheel import LIST, is_own, tracked
from tests.server import ROOT


def due():
    return "".join(f"{path}\n" for path in sorted(tracked(ROOT)) if is_own(ROOT, path))


if __name__ == "__main__":
    LIST.write_text(due(), "utf-8", newline="\n")
