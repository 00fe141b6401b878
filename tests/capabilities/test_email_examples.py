"""`email.*` in the gate."""

import json

import pytest
from websockets.exceptions import ConnectionClosed

from apps.formats.app import App
from apps.formats.sentences import exceptions
from apps.gate.whole import check_app
from tests.apps import app_files, dance, sample, step
from tests.gate.written import check_as_written
from tests.server import Tab

WORDS = {"subject": "Hello", "text": "Good news"}
VIEW = """<button onClick=${send("GoHoney", { id: user.id })}>Go</button>"""
AGREES, GOES = {"who": "Ann", "agreesToEmail": True}, {"who": "Ann", "press": "Go"}
IS_EMAILED, IS_NOT = {"who": "Ann", "isEmailed": "Good news"}, {"who": "Ann", "isNotEmailed": "Good news"}


def emailing(permissions=("email",), **parts):
    files = app_files(**parts)
    return files | {"plan.json": json.dumps(json.loads(files["plan.json"]) | {"permissions": list(permissions)})}


def faults(steps, to="${user.id}", role="signedIn", then=(), **more):
    first = step("mail", "email.send", WORDS | {"to": to}) if to else step("mail", "email.everyone", WORDS)
    files = emailing(dances={"GoDance": dance(first, *then)}, view=VIEW, steps=steps, people={"Ann": role}, **more)
    return " ".join(check.message for check in check_as_written(files) if not check.passed)


@pytest.mark.parametrize(("to", "role"), [("${user.id}", "signedIn"), (None, "member"), (["owner"], "owner")])
def test_email_arrives_only_while_a_person_agrees(to, role):
    stops = {"who": "Ann", "unsubscribes": True}
    assert faults([GOES, AGREES, stops, GOES, IS_NOT, AGREES, GOES, IS_EMAILED], to, role) == ""


def test_a_claim_that_is_untrue_fails():
    assert "Their emails are: Hello | Good news." in faults([AGREES, GOES, IS_NOT])
    assert "Their emails are: none." in faults([AGREES, GOES, IS_EMAILED], "owner")


def test_a_dance_that_fails_sends_nothing():
    assert faults([AGREES, GOES, IS_NOT], then=[step("no", "dance.fail", {"code": "no", "message": "No."})]) == ""


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"steps": [AGREES, IS_NOT], "role": "visitor"}, "Make Ann “signedIn”"),
        ({"steps": [GOES, IS_EMAILED]}, "Add an “agreesToEmail” step"),
        ({"steps": [IS_NOT], "to": "ann@example.org"}, "An app knows no addresses"),
        ({"steps": [IS_NOT], "to": "everyone"}, "use email.everyone"),
        ({"steps": [AGREES, GOES, IS_EMAILED], "to": "${user.name}@example.org"}, "never addresses"),
        ({"steps": [IS_NOT], "permissions": []}, "needs the permission “email”"),
        ({"steps": None, "permissions": []}, "needs the permission “email”"),
    ],
)
def test_a_likely_mistake_is_told_its_cure(given, said):
    assert said in faults(**given)


@pytest.mark.parametrize(("alias", "given"), [("email.everyone", WORDS), ("crypto.sign", {"text": "Paid"})])
def test_a_browser_dance_cannot_do_it_even_with_the_permission(alias, given):
    in_browser = dance(step("try", alias, given), runsOn="browser", startedBy=None)
    checks = check_as_written(emailing(["email", "crypto"], dances={"GoDance": in_browser}))
    [message] = [check.message for check in checks if not check.passed]
    assert alias in message
    assert "server" in message


@pytest.mark.slow
@pytest.mark.parametrize("permissions", [[], ["email", "crypto"]])
def test_no_frame_reaches_a_system_bee(server, permissions):
    slug = server.publish(emailing(permissions))
    for alias, given in {"email.everyone": WORDS, "crypto.sign": {"text": "Paid"}}.items():
        tab = Tab(server, slug)
        assert tab.do(alias, **given)
        tab.send(type="call", alias=alias, input=given)
        with pytest.raises(ConnectionClosed):
            tab.until(lambda: False)


@pytest.mark.slow
def test_the_sample_passes_and_its_owner_is_told():
    files = sample("newsletter")
    assert [check for check in check_app(files) if not check.passed] == []
    assert "never learns their addresses" in exceptions(App.parse(files))[0]
