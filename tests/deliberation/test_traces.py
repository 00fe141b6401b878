import pytest

from apps.deliberation.replies import tidied
from apps.deliberation.traces import Trace, read_traces


@pytest.mark.parametrize(
    ("text", "traces"),
    [
        ("  !support why ^3 # #Plan #other >x >2 >4 ^3 ^5", [Trace("support", "Plan", 2, (3, 5))]),
        ("I would !propose #a", []),
        ("!cheer #a\n!refute #a\n!defer", []),
        ("```\n!propose #a\n```\n!question", [Trace("question")]),
        ("`see\n!propose #a\nhere`", []),
        ("!propose `#a` #b", [Trace("propose", "b")]),
        ("!question\n" * 20, [Trace("question")] * 16),
    ],
)
def test_the_grammar(text, traces):
    assert list(read_traces(text)) == traces


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("Sure!\n\n- **!Propose** #1,287. ^1, by the formula", "!propose #1287 ^1 by the formula"),
        ("```text\n!support #a (^2)\n```\n!object >2 ^1", "!support #a ^2"),
        ("1. `!support #a ^2,^3` since", "!support #a ^2 ^3 since"),
        ("<think>\n!propose #wrong\n</think>\n!propose #-4 ^1", "!propose #-4 ^1"),
        ("!propose #f(x) ^1\r\n@#fixers Why?\r\n@#other And?", "!propose #f(x) ^1\n@#fixers Why?"),
        ("！propose #合并，因为 ^1", "!propose #合并 因为 ^1"),
        ("!aside @ann Between us\n@#fixers Why?", "!aside @ann Between us"),
        ("It is\nprobably 4.", "(note) It is probably 4."),
    ],
)
def test_a_reply_is_reduced_to_its_first_trace(reply, kept):
    assert tidied(reply) == kept
