"""What a Bee's constructor is given: `next` and `t`."""

import pytest

from tests.apps import END, app_files, dance, step
from tests.gate.written import check_as_written
from tests.runtime.sides import ServerSide, last, say


def tool_bee(body, tests=(), **contract):
    return {
        "bees/ToolBee/contract.json": {"description": "Tool", "input": "GoHoney", "output": "GoHoney"} | contract,
        "bees/ToolBee/tests.json": {"examples": list(tests) or [{"description": "Runs", "input": {}, "output": {}}]},
        "bees/ToolBee/bee.js": f"""export default class {{
          constructor(tools) {{ this.tools = tools; }}
          async execute({{ payload }}) {{
            const {{ next, t }} = this.tools;
            let text = "";
            {body}
            return {{ resultHoney: {{ type: "GoHoney", payload: {{ text }} }} }};
          }}
        }}""",
    }


COLLECT = 'while (!text.endsWith(".")) text += (await next()).payload.text;'


def listening(side, body=COLLECT, **fields):
    tool = step("tool", "ToolBee", from_="visitor", onFail="mend", **fields)
    main = dance(tool, say("got", "${steps.tool.text}", onSuccess=END), last("mend", "${error.code}"))
    hive = side(main, files=tool_bee(body, receives=["NextHoney"]))
    hive.send()
    return hive


def test_a_suspended_bee_is_sent_only_honey_that_matches(side):
    hive = listening(side, match={"room": "here"})
    for room, text in [("here", "a"), ("there", "b"), ("here", ".")]:
        hive.send("NextHoney", room=room, text=text)
    assert hive.said == ["a."]


def test_a_suspended_bees_timeout_covers_all_its_waits(side):
    hive = listening(side, timeout=10)
    hive.wait(9)
    hive.next("a")
    hive.wait(1)
    assert hive.said == ["timeout"]


def test_time_and_random_numbers_are_the_same_each_time_that_a_bee_is_resumed(side):
    body = 'do text += ` ${Date.now()}/${Math.random()}`; while ((await next()).payload.text !== ".");'
    short, long = listening(side, body), listening(side, body)
    if side is ServerSide:
        # The server seeds each segment afresh, so the second Hive is given the first one's run.
        long.storage.runs = dict(short.storage.runs)
    for hive, texts in [(short, "."), (long, "ab.")]:
        for text in texts:
            hive.wait(5)
            hive.next(text)
    readings = [each.split("/") for each in long.said[0].split()]
    assert short.said[0].split()[0] == long.said[0].split()[0]
    assert [time for time, _number in readings] == ["0", "5", "10"]
    assert len({number for _time, number in readings}) == 3


@pytest.mark.parametrize(("final", "said"), [(".", "a" * 99 + "."), ("a", "limit")], ids=["100", "101"])
def test_a_bee_is_resumed_at_most_a_hundred_times(side, final, said):
    hive = listening(side)
    for text in "a" * 99 + final:
        hive.next(text)
    assert (hive.said, hive.runs) == ([said], [])


@pytest.mark.parametrize(
    ("then", "fault"),
    [
        ([{"type": "NextHoney", "payload": {"text": "a."}}], None),
        ([{"text": "a"}, {"text": "."}], None),
        ([{"text": "a"}], "it is waiting for more Honey"),
        ([{"text": 1}], "has the wrong type in “then”"),
        ([{"type": "GoHoney", "payload": {}}], "not in the contract's “receives”"),
    ],
)
def test_a_test_sends_the_honey_in_then(then, fault):
    test = {"description": "Collects", "input": {}, "then": then, "output": {"text": "a."}}
    checks = check_as_written(app_files(files=tool_bee(COLLECT, [test], receives=["NextHoney"])))
    assert [fault in check.message for check in checks if not check.passed] == ([True] if fault else [])


PACKS = {
    "languages/en-US.json": {"hello": "Hello {{name}}", "only": {"english": "Only"}, "hole": None},
    "languages/fr-FR.json": {"hello": "Salut {{ name }} {{other}}"},
}


@pytest.mark.parametrize(
    ("languages", "expected"),
    [([], "Hello $&"), (["de", "fr-CA"], "Salut $& {{other}}"), (["de"], "Hello $&")],
)
def test_t_falls_back_to_english_and_then_to_the_key(side, languages, expected):
    body = 'text = [t("hello", { name: "$&" }), t("only.english"), t("hole.deep"), t("constructor")].join("|");'
    hive = side(dance(step("tool", "ToolBee"), say("got", "${steps.tool.text}")), files=tool_bee(body) | PACKS)
    hive.send(languages=languages)
    assert hive.said == [f"{expected}|Only|hole.deep|constructor"]
