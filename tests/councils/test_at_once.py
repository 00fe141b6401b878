from apps.councils.runs import council_of
from apps.councils.turns import answer_turn, open_turns
from apps.projects.changes import Refused
from tests.councils.sitting import Sitting
from tests.dispatch.test_at_once import at_once, pytestmark
from tests.swarm.building import build, quick_gate

__all__ = ["build", "pytestmark", "quick_gate"]


def test_of_answers_at_once_each_turn_takes_one_and_the_next_round_begins_once(build):
    council = Sitting.start(build)

    def answer(pair):
        run, turn = pair
        try:
            return answer_turn(run=run, turn=turn, by=build.owner, text="!propose #merge ^1").turn_id
        except Refused:
            return None

    turns = list(open_turns(council.run))
    taken = at_once(answer, [(council.run, turn) for turn in turns * 3])
    assert sorted(filter(None, taken)) == [turn.id for turn in turns]
    state = council_of(council.run)
    assert [entry.kind for entry in state.journal] == ["question", "round", "turn", "turn", "turn", "round"]
    assert (council.run.length, len(council.calls), len(council.turns)) == (6, 3, 1)
