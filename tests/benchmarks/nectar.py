"""The CPU time that the nectar sweep takes, while 400 projects verify 30 Bees a second among 1,000 people.

It writes the entries that such work leaves, and times only the sweep, which runs once for every three seconds of them.
"""

import random
import time

from apps.cli.options import set_up

PROJECTS, PEOPLE, BEES_A_SWEEP, SWEEPS = 400, 1000, 90, 12


def entries_of(number, author, guards, record, traps):
    """Of one Bee, in the three stages in which they come."""
    facts = {"result": number, "cell": f"bee B{number}", "listed": True}
    seats = [
        [each, f"{number}-{each}", "", "", None, "caught" if at < traps else "upheld"] for at, each in enumerate(guards)
    ]
    yield [("cell.checked", {"cell": facts["cell"], "setting": "public", "authors": [author]})]
    sealed = [("verdict.sealed", {"result": number, "seat": seat[1], "record": record}) for seat in seats]
    yield [*[("work.drawn", {})] * len(seats), *sealed]
    settled = facts | {"approvals": [[seat[1], "", record] for seat in seats[traps:]]}
    yield [("result.settled", settled), ("seats.opened", facts | {"round": 1, "seats": seats})]


def cpu_ms(work):
    began = time.process_time()
    work()
    return (time.process_time() - began) * 1000


def run(scratch):
    set_up(scratch / "data")
    from django.db import transaction

    from apps.accounts.models import User
    from apps.nectar import sweeping, tasks
    from apps.projects.changes import create_project, record
    from apps.projects.models import Project
    from apps.trust.records import NEWCOMER, Record

    chance, owner, figures, numbers = random.Random(1), User.objects.create(username="ann"), {}, iter(range(10**6))
    with transaction.atomic():
        projects = [create_project(goal="A list", by=owner) for _project in range(PROJECTS)]
    for name, guards, traps, counts in (("new_guards", 10, 3, NEWCOMER), ("proven_guards", 2, 0, Record(200, 0, 200))):
        spent, going = [], []
        for _sweep in range(SWEEPS):
            for _bee in range(BEES_A_SWEEP):
                author, *others = chance.sample(range(2, PEOPLE + 2), guards + 1)
                going.append((chance.choice(projects), entries_of(next(numbers), author, others, counts, traps)))
            going = going[-3 * BEES_A_SWEEP :]
            with transaction.atomic():
                for project, stages in going:
                    for kind, facts in next(stages):
                        record(project, kind, **facts)
            spent.append(cpu_ms(tasks.sweep))
        assert sweeping.sweep(seconds=0)
        figures[f"{name}_ms_a_bee"] = round(sum(spent[2:]) / len(spent[2:]) / BEES_A_SWEEP, 2)
    Project.objects.update(changed=owner.date_joined.replace(year=2000))
    return figures | {"idle_ms": round(cpu_ms(lambda: [tasks.sweep() for _sweep in range(100)]) / 100, 2)}
