from apps.repair.rules.repair import Repair
from apps.repair.rules.wants import Question
from apps.repair.tray import Tray


def test_the_run_is_folded_once_for_each_change_and_a_message_does_not_change_it(tmp_path):
    (tray := Tray(tmp_path)).folder.make()
    assert tray.repair() is None
    run = Repair.open("Mend it", "run-1")
    tray.folder.rewrite(run.journal)
    assert tray.repair() is Tray(tmp_path).repair()
    asked = run.ask(Question(kind="money", text="More?", options=("Yes", "No")))
    tray.folder.append([asked])
    assert list(tray.questions()) == [asked.seq]
    tray.decide(asked.seq, "Yes")
    tray.tell("Be brief.")
    assert (tray.questions(), tray.repair().journal) == ({}, run.journal)
