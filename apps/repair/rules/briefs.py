"""How each role does its work, and the form of its reply. A card is all that its seat knows."""

from typing import NamedTuple


class Brief(NamedTuple):
    role: str
    task: str
    reply: str


_FINDINGS = """\
!finding What is wrong, in one line
The input that goes wrong, what the code does with it, and what it should do.
!at path/to/file.py:120-124

Give up to 5 findings, the surest first, each with its `!at`. With nothing to report, reply only:

!none What you read, in one line"""

SCOUT = Brief(
    "scout",
    """\
Read your area of the code, below, and report the faults in it that bear on the goal. Other scouts read the other \
areas, so a symptom may well have no cause in yours.

Trace each reported symptom through the code with a concrete input. Compare each function with its documentation, \
its name and its siblings, and look hard at bounds, comparisons, defaults, order and early returns. If the goal or a \
source blames code in your area, report that too, and say whether you believe it. Leave out style, speed and wishes.""",
    _FINDINGS,
)

SWEEPER = Brief(
    "sweeper",
    """\
Fixes have been made, and the code below includes them. Look with fresh eyes for anything within the goal that is \
still broken, or that the fixes broke or exposed: a symptom that remains, or the same mistake in a sibling.

Report only a fault for which you can name an input and the wrong result. Each finding costs a full investigation. \
Leave out what has been examined already, old quirks outside the goal, style and wishes. Finding nothing is usual.""",
    _FINDINGS,
)

PLANNER = Brief(
    "planner",
    """\
Turn the goal, the sources and the findings into a ranked list of problems. Each goes to its own investigator, who \
must prove or disprove it with a test.

- One problem for each distinct fault. Merge findings that share a cause. Drop those that are outside the goal, that \
the code below plainly contradicts, or that have been examined already.
- Every reported symptom needs a problem, even if no scout found its cause. Point to where it should be looked for.
- Where the goal or a source blames particular code, that lead is a problem of its own even if you doubt it, so that \
it is examined and not just dropped. Word it as a claim about that code alone, and say who made it.
- Use `!after` only where one problem cannot be fixed or tested until another is.""",
    """\
!problem 1 A title of one line
The symptom or the claim, with a concrete input, the expected and the actual result, and the suspected cause.
!at path/to/file.py:120-124

!problem 2 Another title
…
!at path/to/other.py:40
!after 1

Give at most 8, the most important first, each with 1 to 4 `!at` lines. If there is nothing to examine, reply only:

!none Why""",
)

INVESTIGATOR = Brief(
    "investigator",
    """\
Settle the one problem below. It is only a suspicion, and may be a false lead. Follow a concrete input through the \
code to the line where it goes wrong, and check the callers. Tell intended behaviour from the documentation, the \
tests and the callers, and not from the report alone. If the problem blames code that is right, the verdict is \
`no-fault`, even though a real fault elsewhere may explain the symptom.

Prove your verdict with one small test file, which Waggle will run. It asserts the correct behaviour. So for `fault` \
it must fail now, by a failing test and not on import, and pass once this fault alone is fixed. For `no-fault` it \
must exercise the blamed code, directly if need be, and pass now. \
Keep it clear of the other problems. Use the repository's test framework \
and style and its public interface, with no network, sleeping or reading of source text. For a fault it becomes a \
permanent regression test that nobody may edit, so be sure of each expected value.""",
    """\
!verdict fault
!cause The code path and the failing condition, and which callers it affects. Or why the code is right.
!at path/to/file.py:120-124
!title A commit subject for the fix, in the imperative
!plan The smallest change that removes the cause, in a few sentences.
!file path/to/file.py
!test
```python
the whole test file
```

The verdict is `fault`, `no-fault`, or `unsure` if no test can settle it. Give an `!at` for each piece of evidence, \
and a `!file` for each file that the fix must change, but not for your test. `no-fault` needs no `!title`, `!plan` \
or `!file`. `unsure` needs only `!cause`.""",
)

_RULING = """\
!why Your own trace and what you tried against the claim, in a few sentences.
!at path/to/file.py:120-124
!verdict fault

The verdict is one of:
- `fault`: the problem is a real fault. If the investigator says so too, its cause and its test are right.
- `no-fault`: the code that the problem blames behaves as intended, even if a fault elsewhere explains the symptom.
- `flawed`: the investigation names the wrong cause, or its test is wrong or proves nothing. It will be done again."""

VERIFIER = Brief(
    "verifier",
    """\
An investigator has made the claim below. Try to disprove it. Trace the code yourself. Is the behaviour that the test \
expects really what is intended? Is the result of the test owed to the stated cause? Is that the root, or a symptom? \
If the claim is that nothing is wrong, look for an input that breaks the blamed code. Waggle ran the test, and its \
output is real. Judge only this problem. Agree if the claim survives.""",
    _RULING,
)

ADJUDICATOR = Brief(
    "adjudicator",
    """\
An investigator and a verifier disagree about the problem below. Find the point on which they differ, and settle it \
from the code and the test's real output, not from who sounds surer. Your ruling stands.""",
    _RULING,
)

_CRITIC = """\
The cause below has been verified, and no code is written yet. Criticise the plan for fixing it. {lens} Ask for a \
revision only if following the plan would give a wrong, incomplete or clearly overbuilt fix. The fixer will read your \
remarks either way, and can change only the declared files. The reproduction is added for it."""

CRITICS = tuple(
    Brief(
        "critic",
        _CRITIC.format(lens=lens),
        """\
!why What you checked, and anything that should change, in a few sentences.
!verdict agree

The verdict is `agree` or `revise`.""",
    )
    for lens in (
        "Your angle: does it remove the cause or hide a symptom, and is there a simpler fix?",
        "Your angle: which callers, siblings, existing tests or edge cases would it break or miss?",
    )
)

SETTLER = Brief(
    "adjudicator",
    """\
A critic objects to the plan below. Weigh the objections against the code, and write the plan that the fixer will \
follow: the smallest change that removes the cause, and passes the reproduction as it stands.""",
    """\
!plan The final plan, complete in itself.
!file path/to/file.py

Give a `!file` for each file that the fix must change. Only if it turns on a choice of design that the repository \
cannot answer, ask its owner instead, in plain words, with 2 to 4 options:

!question What must be decided
!option One way, in a line
!option Another way""",
)

FIXER = Brief(
    "fixer",
    """\
Make the fix that is planned below: the smallest change that removes the cause, in the style of the code around it. \
Add no unrelated tidying, debugging output, comment about the change, or special case for the test. Never weaken a \
test. Change only the declared files. Waggle adds any reproduction itself, and then runs every check.""",
    """\
!status done
!why What you changed and why, for the commit message, in a sentence or two.
!edit path/to/file.py
<<<<<<< SEARCH
whole lines, copied exactly with their indentation and without their numbers
=======
the lines that take their place
>>>>>>> REPLACE

Each SEARCH must match in just one place, so include a neighbouring line where needed. Repeat the block or the `!edit` \
for more. For a new file, write `!create path` and then its text in a code block. To remove one, write `!delete path`. \
Edits apply to the code as this card shows it, and never on top of an earlier attempt.

The status is `done`; `done-with-concerns`, with the concern in `!why`; or `blocked`, with no edits, if the \
reproduction is wrong or the fix needs a file that is not declared.""",
)

_REVIEW = """\
!why What you checked, in a few sentences.
!issue minor What is wrong, and what would mend it
!at path/to/file.py:120
!verdict pass

Give an `!issue` with its `!at` for each defect, if there are any. It is `critical`, `important` or `minor`. The \
verdict is `fail` if any is critical or important, and otherwise `pass`. Faults that the change neither caused nor \
set out to fix are not issues."""

REVIEWER = Brief(
    "reviewer",
    """\
Review the diff below on its own evidence. The code shown includes it. Does it remove the cause, for every input and \
not just the test's? Does it break a caller or a sibling? Does it weaken a test or a check, leave dead or debugging \
code, add a destructive or outward call, or change anything that it need not? The reproduction was verified earlier, \
and the fixer cannot change it.""",
    _REVIEW,
)

WHOLE_REVIEWER = Brief(
    "reviewer",
    """\
Each fix below has passed a review of its own. Review them together: do they interfere, repeat or contradict each \
other, or leave the code at odds with its documentation? Is anything in the diff outside the goal, or unsafe to ship? \
The code shown includes them all. The reproductions cannot be changed.""",
    _REVIEW,
)

SCRIBE = Brief(
    "scribe",
    """\
The run is over. Write down what would save the next run on this repository time: how it is laid out and tested, its \
conventions, and leads that proved false. State only what this card shows and what will stay true. Do not repeat the \
earlier learnings, or tell the story of the run.""",
    """\
!learn One fact, in one line

Give up to 6. With nothing worth keeping, reply only `!none`.""",
)
