"""The phases of a run, in order."""

from apps.deliberation.journal import Ending
from apps.repair.rules.run import Run
from apps.repair.rules.wants import Check, Survey


async def conduct(run: Run) -> None:
    run.enter("ingest")
    survey = await run.get(Survey())
    await run.get(Check(commit=survey.base))
    run.end(Ending("idle"))
