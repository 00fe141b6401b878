import hashlib
from datetime import UTC, datetime, timedelta

import pytest
from py_arkworks_bls12381 import G1Point

from apps.chance import beacon
from tests.chance.rounds import ROUNDS

GOOD = ROUNDS[1000]


@pytest.mark.parametrize("number", ROUNDS)
def test_a_published_round_verifies_as_itself_and_as_no_other(number):
    assert beacon.has_signed(number, ROUNDS[number])
    assert not beacon.has_signed(number + 1, ROUNDS[number])


def test_the_key_period_and_genesis_are_those_that_the_chains_hash_names():
    """drand hashes them with the first group's hash and the beacon's name."""
    group = "f477d5c89f21a17c863a7f937c6a6d15859414d2be09cd448d4279af331c5d3e"
    times = beacon.PERIOD.seconds.to_bytes(4) + int(beacon.GENESIS.timestamp()).to_bytes(8)
    assert hashlib.sha256(times + bytes.fromhex(beacon.PUBLIC_KEY + group) + b"quicknet").hexdigest() == beacon.CHAIN


@pytest.mark.parametrize(
    "signature",
    [
        *("", "zz", GOOD[:-2], GOOD + "00", GOOD.upper(), f" {GOOD}", "ff" * 48, "00" * 48, GOOD[:-1] + "8"),
        G1Point.identity().to_compressed_bytes().hex(),
        (-G1Point.from_compressed_bytes(bytes.fromhex(GOOD))).to_compressed_bytes().hex(),
    ],
)
def test_anything_else_is_not_the_signature(signature):
    assert not beacon.has_signed(1000, signature)


def test_rounds_are_numbered_from_one_at_genesis():
    assert [beacon.round_at(beacon.GENESIS + timedelta(seconds=each)) for each in (0, 2.999, 3)] == [1, 1, 2]
    assert beacon.time_of(32285086) == datetime(2026, 9, 17, 15, 23, 42, tzinfo=UTC)


@pytest.mark.parametrize("seconds", [0, 0.001, 2.999])
def test_the_round_that_is_called_is_the_first_after_the_lead(seconds):
    at = beacon.time_of(1000) + timedelta(seconds=seconds)
    assert beacon.LEAD < beacon.time_of(beacon.round_called_at(at)) - at <= beacon.LEAD + beacon.PERIOD
