"""Runs several Bees in one request, and so in one heap."""

from apps.formats.templates import parse
from apps.sandbox.guest import Guest
from tests.sandbox.guest import ANY, BEE, bee_source


def dance_guest(steps, modules):
    """RelayDance takes each step in turn, whether or not the last one failed."""
    linked = {str(n): step | {"next": str(n + 1), "onFail": str(n + 1)} for n, step in enumerate(steps)}
    dance = {"entry": "0", "steps": linked | {str(len(steps)): {}}}
    guest = Guest({"types": {"AnyHoney": ANY}, "modules": modules, "dances": {"RelayDance": dance}})
    assert guest.faults == {}
    return guest


def bee_step(name):
    return {"kind": "bee", "alias": name, "bee": BEE | {"name": name}}


def relay(*bodies):
    modules = {f"Step{n}Bee": bee_source(body) for n, body in enumerate(bodies)}
    return dance_guest([bee_step(name) for name in modules], modules)


def results(steps, modules, **request):
    """What each step gave, or None where it failed."""
    report = {"alias": "hive.send", "with": parse({"to": "here", "honey": {"type": "AnyHoney", "payload": "${steps}"}})}
    outcome = dance_guest([*steps, report], modules).call("start", dance="RelayDance", **request)
    given = outcome["effects"][-1]["honey"]["payload"]
    return [given.get(str(n)) for n in range(len(steps))]
