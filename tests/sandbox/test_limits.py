import pytest

from apps.formats.honey import MAX_HONEY_BYTES, STRING, record
from apps.formats.validators import compile_validator
from apps.sandbox.guest import TASK_INSTRUCTIONS, Guest, KernelFault
from tests.formats.schemas import errors, fits
from tests.sandbox.guest import BEE, bee_source, bundle, evaluate, run
from tests.sandbox.relay import relay

INSTRUCTIONS, MEMORY, STACK = "50 million instructions", "64 MiB", "nested too deeply"
RUNAWAYS = {
    "endless loop": ("for (;;) try { for (;;); } catch {}", INSTRUCTIONS),
    "endless await": ("for (;;) await null;", INSTRUCTIONS),
    "endless leftover job": ("const again = () => queueMicrotask(again); again();", INSTRUCTIONS),
    "endless getter": ("throw { get errorHoney() { for (;;); } };", INSTRUCTIONS),
    "endless built-in": ("Array(2 ** 32 - 1).indexOf(1);", INSTRUCTIONS),
    "catastrophic pattern": ("/^(a+)+$/.test(`${'a'.repeat(40)}b`);", INSTRUCTIONS),
    "memory bomb": ("const kept = []; for (;;) try { kept.push(new Uint8Array(1e6)); } catch {}", MEMORY),
    "one large allocation": ("new ArrayBuffer(2 ** 30);", MEMORY),
    "the largest allocation": ("new ArrayBuffer(2 ** 31 - 1);", MEMORY),
    "recursion": ("const down = () => 1 + down(); down();", STACK),
    "deep result": ("let list = []; for (let n = 0; n < 1e4; n++) list = [list]; return list;", STACK),
    "promise that never settles": ("await new Promise(() => {});", "never settles"),
}


@pytest.mark.parametrize(("body", "cause"), RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_runaway_fails_only_its_own_task(body, cause):
    guest = relay("return 1;", body, "return 3;")
    before = guest.call("bee", bee=BEE | {"name": "Step2Bee"}, payload=0)
    outcome = guest.call("start", dance="RelayDance")
    assert outcome["status"] == "done"
    assert ["code" in step for step in outcome["trace"]] == [False, True, False, False]
    assert cause in outcome["trace"][1]["detail"]
    assert guest.call("bee", bee=BEE | {"name": "Step2Bee"}, payload=0) == before
    assert before["value"] == 3


def test_a_module_that_never_finishes_loading_fails_its_task():
    assert Guest(bundle("for (;;);")).call("bee", bee=BEE, payload=0)["error"]["code"] == "limit"


def test_a_catastrophic_pattern_in_a_schema_fails_only_that_payload():
    found = errors({"type": "string", "pattern": "^(a+)+$"}, ["aa", "a" * 40 + "b", "b", "a"])
    assert [error and error["code"] for error in found] == [None, "limit", "invalid", None]


def test_the_budget_is_fifty_million_instructions_for_each_task():
    loop = "for (let n = 0; n < payload; n++);"
    turn = (run(loop, 2000)["instructions"] - run(loop, 1000)["instructions"]) / 1000
    most = int(TASK_INSTRUCTIONS / turn)
    assert run(loop, most * 1.01)["error"]["code"] == "limit"
    outcome = relay(*[loop.replace("payload", str(int(most * 0.6)))] * 2).call("start", dance="RelayDance")
    assert not any("code" in step for step in outcome["trace"])
    assert 0.98 * TASK_INSTRUCTIONS < run(loop, int(most * 0.99))["instructions"] < TASK_INSTRUCTIONS


def test_the_memory_limit_is_64_mib():
    assert evaluate("new ArrayBuffer(58 << 20).byteLength") == 58 << 20
    assert MEMORY in run("new ArrayBuffer(64 << 20);")["error"]["detail"]


@pytest.mark.parametrize("step", ["1 + down(n - 1)", "1 + [n - 1].map(down)[0]"])
def test_a_hundred_levels_of_recursion_work(step):
    assert run(f"const down = (n) => (n ? {step} : 0); return down(100);")["value"] == 100


@pytest.mark.parametrize("letter", ["a", "é", "你", "🐝"])
def test_honey_is_limited_to_64_kb_of_utf8(letter):
    count, spare = divmod(MAX_HONEY_BYTES - len('""'), len(letter.encode()))
    largest = letter * count + "a" * spare
    found = errors(STRING, [largest, largest + "a"])
    assert [error and error["code"] for error in found] == [None, "too_large"]


def test_a_bees_result_is_limited_to_64_kb():
    assert run("return 'é'.repeat(40000);")["error"]["code"] == "too_large"


def nested(levels, wrap, value):
    for _level in range(levels):
        value = wrap(value)
    return value


@pytest.mark.parametrize(
    ("schema", "wrap"),
    [
        ({"type": ["array", "null"], "items": {"$ref": "RootHoney"}, "uniqueItems": True}, lambda value: [value]),
        ({"anyOf": [{"type": "null"}, record(a={"$ref": "RootHoney"})]}, lambda value: {"a": value}),
        (nested(33, lambda inner: record(a=inner) | {"type": ["object", "null"]}, STRING), lambda value: {"a": value}),
    ],
    ids=["lists", "options", "written out"],
)
def test_honey_is_limited_to_32_levels(schema, wrap):
    assert fits(schema, [nested(32, wrap, None)]) == [True]
    assert "32 levels" in errors(schema, [nested(33, wrap, None)])[0]["message"]


def test_a_payload_too_deep_to_compare_fails_only_itself():
    assert fits({"const": 1}, [nested(400, lambda value: [value], 1), 1]) == [False, True]


def test_a_request_too_large_for_the_guest_is_the_kernels_fault():
    guest = Guest(bundle(bee_source("return payload;")))
    with pytest.raises(KernelFault, match="memory"):
        guest.call("bee", bee=BEE, payload="a" * (17 << 20))
    assert guest.call("bee", bee=BEE, payload=1)["value"] == 1


@pytest.mark.parametrize("text", ["\ud800", "a\udc00b", "a\0b", "\u2028🐝", "__proto__", "constructor"])
def test_odd_text_survives_as_a_key_and_as_a_value(text):
    schema = {"type": "object", "additionalProperties": record(a=STRING)}
    guest = Guest(bundle(bee_source("return payload;")) | {"types": {"AnyHoney": compile_validator(schema)}})
    assert guest.call("bee", bee=BEE, payload={text: {"a": text}})["value"] == {text: {"a": text}}
    assert guest.call("bee", bee=BEE, payload={text: 1})["error"]["code"] == "invalid"


def test_odd_text_survives_in_a_bees_source():
    assert evaluate("'\ud800\0🐝'") == "\ud800\0🐝"
