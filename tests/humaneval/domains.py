"""The Honey types of each task, as an Architect would write them.

They are model-written from each task's comment and correct solution, without sight of the buggy one. Sizes are capped
so that the correct solution stays within the instruction limit and within exact integers.
"""

from dataclasses import dataclass

from tests.apps import FLAG, NUMBER, TEXT, TEXTS, shape

MILLION = 10**6


@dataclass(frozen=True)
class Domain:
    forms: list
    """The alternatives, each a type for every argument. Several tie one argument's size to another's."""
    result: dict
    note: str = ""
    """What the types cannot say."""


def takes(*arguments, gives, note=""):
    return Domain([arguments], gives, note)


def whole(least=-MILLION, most=MILLION):
    return {"type": "integer", "minimum": least, "maximum": most}


def real(least=-MILLION, most=MILLION):
    return {"type": "number", "minimum": least, "maximum": most}


def text(letters=" -~", least=0, most=60):
    """Printable ASCII by default, where a character is the same thing to every reader."""
    return {"type": "string", "pattern": f"^[{letters}]*$", "minLength": least, "maxLength": most}


def many(items, least=0, most=30):
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


def exactly(size, items):
    return many(items, size, size)


def either(*options):
    return {"anyOf": list(options)}


def list_of(items):
    return {"type": "array", "items": items}


INTEGER, NULL = {"type": "integer"}, {"type": "null"}
INTEGERS, NUMBERS = list_of(INTEGER), list_of(NUMBER)
WHOLES, NATURALS, REALS = many(whole()), many(whole(0)), many(real())
LINE, WORD, LOWER_CASE = text(), text("A-Za-z", 1), text("a-z")
LINES = many(text(most=20))
ANYTHING = either(real(), text(most=20), FLAG, NULL, many(real(), most=3), shape())
FRACTION = {"type": "string", "pattern": "^[1-9][0-9]{0,5}/[1-9][0-9]{0,5}$"}

INEXACT = "The result may be off by a rounding error, of at most 0.000001."
K_TOO_LARGE = "If k is more than the length of the list, there is a result, but nothing is promised about it."


def _sums():
    """A power of a power would take too long, so a sum that has a power uses no operator twice."""
    plain = ["+", "-", "*", "//"]
    for size in range(1, 5):
        operands = exactly(size + 1, whole(0, 9))
        yield exactly(size, {"enum": plain}), operands
        yield exactly(size, {"enum": [*plain, "**"]}) | {"uniqueItems": True}, operands


DOMAINS = {
    0: takes(REALS, real(0), gives=FLAG),
    2: takes(real(0), gives=NUMBER, note=INEXACT),
    4: takes(many(real(), 1), gives=NUMBER, note=INEXACT),
    6: takes(text("() "), gives=INTEGERS, note="Nothing is promised about the number for an unbalanced group."),
    8: takes(many(whole(-100, 100), most=7), gives=INTEGERS),
    10: takes(LINE, gives=TEXT),
    12: takes(LINES, gives=either(TEXT, NULL)),
    14: takes(LINE, gives=TEXTS),
    16: takes(LINE, gives=INTEGER),
    18: takes(LINE, text(least=1), gives=INTEGER),
    20: takes(many(real(), 2), gives=NUMBERS, note="Of pairs that are equally close, any may be given."),
    22: takes(many(ANYTHING), gives=INTEGERS),
    24: takes(whole(2, 10_000), gives=INTEGER),
    26: takes(WHOLES, gives=INTEGERS),
    28: takes(LINES, gives=TEXT),
    30: takes(REALS, gives=NUMBERS),
    32: Domain(
        [[exactly(size, either(whole(-20, -1), whole(1, 20)))] for size in (2, 4, 6, 8)],
        NUMBER,
        "No coefficient is 0. The result is not exact: it is within 0.001 of a zero, which may be any of them.",
    ),
    34: takes(REALS, gives=NUMBERS),
    36: takes(whole(0, 100_000), gives=INTEGER),
    38: takes(LINE, gives=TEXT),
    40: takes(WHOLES, gives=FLAG),
    42: takes(WHOLES, gives=INTEGERS),
    44: takes(whole(1), whole(2, 9), gives=TEXT),
    46: takes(whole(0, 50), gives=INTEGER),
    48: takes(LINE, gives=FLAG),
    50: takes(LOWER_CASE, gives=TEXT),
    52: takes(REALS, real(), gives=FLAG),
    54: takes(LINE, LINE, gives=FLAG),
    56: takes(text("<>"), gives=FLAG),
    58: takes(WHOLES, WHOLES, gives=INTEGERS),
    60: takes(whole(1), gives=INTEGER),
    62: takes(many(whole(), 1), gives=INTEGERS),
    64: takes(WORD, gives=INTEGER),
    66: takes(LINE, gives=INTEGER),
    68: takes(NATURALS, gives=INTEGERS),
    70: takes(WHOLES, gives=INTEGERS),
    72: takes(WHOLES, whole(), gives=FLAG),
    74: takes(LINES, LINES, gives=TEXTS),
    76: takes(whole(1), whole(1), gives=FLAG),
    78: takes(text("0-9A-F"), gives=INTEGER),
    80: takes(LINE, gives=FLAG),
    82: takes(LINE, gives=FLAG),
    84: takes(whole(0, 10_000), gives=TEXT),
    86: takes(LINE, gives=TEXT),
    88: takes(NATURALS, gives=INTEGERS),
    90: takes(WHOLES, gives=either(INTEGER, NULL)),
    92: takes(real(), real(), real(), gives=FLAG),
    94: takes(WHOLES, gives=INTEGER, note="If the list has no prime, nothing is promised about the result."),
    96: takes(whole(0, 1000), gives=INTEGERS),
    98: takes(LINE, gives=INTEGER),
    100: takes(whole(1, 100), gives=INTEGERS),
    102: takes(whole(1), whole(1), gives=INTEGER),
    104: takes(many(whole(1)), gives=INTEGERS),
    106: takes(whole(0, 18), gives=INTEGERS),
    108: takes(WHOLES, gives=INTEGER),
    110: takes(many(whole(), 1), many(whole(), 1), gives={"enum": ["YES", "NO"]}),
    112: takes(LINE, LINE, gives=list_of(either(TEXT, FLAG))),
    # A test passes one number that is too large to add exactly.
    114: Domain([[many(whole(), 1)], [exactly(1, whole(-(10**16), 10**16))]], INTEGER),
    116: takes(WHOLES, gives=INTEGERS, note="A negative number has as many ones as its absolute value."),
    118: takes(text("A-Za-z"), gives=TEXT),
    120: takes(many(whole(-1000, 1000), 1), whole(0, 30), gives=INTEGERS, note=K_TOO_LARGE),
    122: takes(many(whole(), 1, 100), whole(1, 100), gives=INTEGER, note=K_TOO_LARGE),
    124: takes(text(most=20), gives=FLAG),
    126: takes(NATURALS, gives=FLAG),
    128: takes(WHOLES, gives=either(INTEGER, NULL)),
    130: takes(whole(0, 100), gives=INTEGERS),
    132: takes(text(r"\[\]"), gives=FLAG),
    134: takes(LINE, gives=FLAG),
    # The correct solution returns a comma expression, so only the second of its pair comes back.
    136: takes(WHOLES, gives=either(INTEGER, NULL), note="The result is b alone, not the pair."),
    138: takes(whole(), gives=FLAG),
    140: takes(LINE, gives=TEXT),
    142: takes(many(whole(-10_000, 10_000)), gives=INTEGER),
    144: takes(FRACTION, FRACTION, gives=FLAG),
    146: takes(WHOLES, gives=INTEGER),
    148: takes(text(most=20), text(most=20), gives=TEXTS),
    150: takes(whole(1), whole(), whole(), gives=INTEGER),
    152: Domain([[exactly(size, whole())] * 2 for size in range(7)], INTEGERS),
    154: takes(WORD, WORD, gives=FLAG),
    156: takes(whole(1, 1000), gives=TEXT),
    158: takes(many(text(least=1, most=20), 1), gives=TEXT),
    160: Domain(list(_sums()), either(INTEGER, NULL), "After a division by zero the result is null."),
    162: takes(LINE, gives=either(TEXT, NULL)),
}
