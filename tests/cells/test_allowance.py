from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from apps.accounts.models import User
from apps.cells.allowance import Strike, commend, forget_networks, leeway_of, strike, take_turn
from apps.cells.models import Allowance

pytestmark = pytest.mark.django_db

HOME, AWAY = "192.0.2.1", "192.0.2.2"


def newcomer(network=HOME):
    person = User.objects.create(username=f"p{User.objects.count()}").pk
    assert take_turn(leeway_of(person, network))
    return person


def standing(person, network=HOME):
    """Their cap, and their wait in minutes."""
    leeway = leeway_of(person, network)
    return leeway.cap, max(0, round((leeway.resumes - timezone.now()) / timedelta(minutes=1)))


def let_pass(**span):
    Allowance.objects.update(clear=F("clear") - timedelta(**span), resumes=F("resumes") - timedelta(**span))


def test_strikes_shrink_the_cap_and_then_double_a_wait_up_to_an_hour():
    person, seen = newcomer(), []
    for _each in range(11):
        seen.append(standing(person))
        strike(person, Strike.RETURNED)
    assert seen == [(3, 0), (2, 0), (1, 0), *((1, wait) for wait in (1, 2, 4, 8, 16, 32, 64, 64))]


def test_time_and_good_work_bring_the_cap_back_and_cannot_be_saved_up():
    person = newcomer()
    strike(person, Strike.WRONG)
    let_pass(hours=1)
    assert standing(person) == (2, 0)
    for _each in range(5):
        commend(person)
    assert standing(person) == (3, 0)
    strike(person, Strike.LAPSED)
    assert standing(person) == (2, 0)


def test_a_fresh_account_inherits_from_its_network_but_a_proven_neighbour_does_not():
    neighbour = newcomer()
    commend(neighbour)
    for _each in range(6):
        strike(newcomer(), Strike.RETURNED)
    fresh = User.objects.create(username="fresh").pk
    assert standing(fresh)[1] > 0 and standing(fresh, AWAY) == standing(neighbour) == (3, 0)


def test_no_address_is_kept_and_a_clear_network_is_forgotten():
    strike(newcomer(), Strike.RETURNED)
    forget_networks()
    assert Allowance.objects.count() == 2 and HOME not in str(list(Allowance.objects.values()))
    let_pass(hours=1)
    forget_networks()
    assert not Allowance.objects.filter(person=None)


def test_of_two_claims_that_read_the_same_leeway_only_one_goes_through():
    person = User.objects.create(username="quick").pk
    for _each in range(2):
        leeway = leeway_of(person, HOME)
        assert take_turn(leeway) and not take_turn(leeway)


def test_someone_who_has_gone_cannot_be_struck():
    strike(None, Strike.LAPSED)
    strike(404, Strike.LAPSED)
    assert not Allowance.objects.exists()
