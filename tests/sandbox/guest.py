"""Runs a piece of JavaScript as a Bee in the real guest."""

from apps.sandbox.guest import Guest

ANY = "return () => undefined;"
BEE = {"name": "TestBee", "input": "AnyHoney", "output": "AnyHoney"}


class GuestError(Exception):
    pass


def bee_source(body):
    return f"""export default class TestBee {{
      async execute({{ payload }}) {{
        const value = await (async () => {{ {body} }})();
        return {{ resultHoney: {{ type: "AnyHoney", payload: value ?? null }} }};
      }}
    }}"""


def bundle(source):
    return {"types": {"AnyHoney": ANY}, "modules": {"TestBee": source}}


def run(body, payload=None, **request):
    """The kernel's whole reply: `value` or `error`, and `instructions`."""
    guest = Guest(bundle(bee_source(body)))
    if guest.faults:
        raise GuestError(guest.faults["TestBee"])
    return guest.call("bee", bee=BEE, payload=payload, **request)


def evaluate(expression):
    reply = run(f"return ({expression});")
    if "error" in reply:
        raise GuestError(reply["error"]["detail"])
    return reply["value"]
