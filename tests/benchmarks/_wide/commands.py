"""Commands that need no database."""

from tests.benchmarks._wide.building import adders
from tests.server import write_app
from tests.swarm.building import reply


def startup(clock, scale):
    if scale == 1:
        for words in (["--help"], ["settings"], ["key"], ["engine", "--help"], ["repair", "--help"]):
            # The first time compiles its bytecode.
            for _turn in range(2):
                clock.command(f"`waggle {' '.join(words)}`", *words)


def check(clock, scale):
    files, clock.size = adders(3 * scale), f"{3 * scale} Bees and Dances"
    (answer := clock.folder / "answer.txt").write_text(reply(files), "utf-8")
    clock.command("Read an answer", "read", answer)
    folder, kept = write_app(clock.folder / "app", files), {"XDG_CACHE_HOME": str(clock.folder.parent / "cache")}
    if scale == 1:
        # This also compiles the sandbox, as the first check after installing does.
        clock.command("The first check of all", "check", write_app(clock.folder / "first", adders(1)), **kept)
    clock.command("Check an app", "check", folder, **kept)
    clock.command("Check it again, unchanged", "check", folder, **kept)


def council(clock, scale):
    clock.size = f"{5 * scale} seats"
    clock.command("Simulate a council", "council", "run", "math-panel" if scale == 1 else "math-swarm")
