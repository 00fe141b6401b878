"""Councils and teams that are still sitting, with a journal behind them."""

import json

from apps.api.resources import council_events
from apps.councils.runs import sitting, start_run
from apps.councils.teams.acts import start_team
from apps.councils.turns import open_turns
from apps.deliberation.folders import shipped
from apps.deliberation.package import read_package
from tests.councils import teaming
from tests.councils.sitting import Sitting, post_start
from tests.swarm.building import Build

JSON = "application/json"
REASON = "The figures in the second table do not add up to the total that the summary gives. " * 3


def long_board(turns):
    files = dict(shipped("review-board").files)
    manifest = json.loads(files["hive.json"])
    manifest["policies"]["episode"]["turn_budget"] = turns
    if "constitution.json" in files:
        files["constitution.json"] = json.dumps(json.loads(files["constitution.json"]) | {"max_turns": turns})
    return read_package(files | {"hive.json": json.dumps(manifest)})


def _followed(clock, feature, client, url):
    """All that the stream has so far. The follower is the real one, without the waiting between its looks."""
    followers = []

    def follow():
        client.get(url)
        text = (follower := followers.pop()).look()
        while follower.has_more and not follower.has_ended:
            text += follower.look()
        return text

    def keep(follower):
        followers.append(follower)
        return council_events.HttpResponse()

    clock.patch.setattr(council_events, "event_stream", keep)
    assert "RUN_STARTED" in clock.time(feature, "API", follow)


def councils(clock, scale):
    build, turns = Build(), 60 * scale
    client, clock.size = build.client, f"{turns} turns"
    given = {"project": build.project, "by": build.owner, "question": "Merge or revise?", "most_calls": 2000}
    run = start_run(package=long_board(turns + 30), **given)
    with sitting(run) as council:
        while council.turns < turns:
            wanted = council.step().turns
            assert wanted
            for turn in wanted:
                council.say(turn, f"!propose #{turn.seat} ^1 So.\n!evidence ^1 {REASON} ({turn.round})")
    sat = Sitting(build)
    clock.read("A council", client, f"{sat.url}now/", sat.api)
    clock.read("A council's cards", client, sat.turns[0], f"{sat.api}turns/")
    _followed(clock, "A council's stream, from its start", client, f"{sat.api}events/")
    said, url = {"text": f"!evidence ^1 {REASON}"}, sat.turns[0]
    clock.time("Answer a turn", "page", lambda: client.post(url, said))
    url = f"{sat.api}turns/{open_turns(run).first().id}/answer/"
    clock.time("Answer a turn", "API", lambda: client.post(url, said, JSON))
    package, clock.size = "math-panel" if scale == 1 else "math-swarm", f"{5 * scale} seats"
    clock.time("Simulate a council", "page", lambda: post_start(build, package=package, filler="simulation"))
    clock.read("A simulated council", client, f"{Sitting(build).url}now/")


def teams(clock, scale):
    build, clock.size = Build(), f"{1000 * scale:,} characters an expert"
    client, owner, work = build.client, build.owner, (REASON * 4 * scale)[: 1000 * scale]
    run = clock.time("Start a team", "service", lambda: start_team(project=build.project, by=owner, brief=work[:2000]))
    seats = [f"part{letter}" for letter in "abcde"]
    teaming.answer(run, owner, caster=teaming.cast(*map(teaming.expert, seats)))
    teaming.answer(run, owner, **dict.fromkeys(seats, teaming.report(work=work)))
    slug, said = build.project.slug, {"text": "\n\n".join([teaming.DOCUMENT, *[work] * 2])}
    url = f"/p/{slug}/councils/{run.id}/turns/{open_turns(run).get(seat='editor').id}/"
    clock.read("An editor's card", client, url)
    clock.time("Hand in a team's document", "page", lambda: client.post(url, said))
    page, api = f"/p/{slug}/teams/{run.id}/", f"/api/v1/projects/{slug}/teams/{run.id}/"
    clock.read("A team", client, page, api)
    clock.read("A team's document", client, f"{page}document/")
