"""A scenario's stand-ins for the Bees and System Bees that its steps call."""

from collections import Counter

from apps.formats.app import App
from apps.formats.compiler import Bundle
from apps.formats.files import Json
from apps.formats.system_bees import SYSTEM_BEES, is_store_step

_ANYTHING = "return () => undefined;"


class Mocks:
    """A mock is named by `Dance.step`, an alias as written, a Bee or a step's id. A list answers in turn."""

    def __init__(self, app: App, responses: Json) -> None:
        self._responses = responses
        self._calls: Counter[str] = Counter()
        self.keys: dict[tuple[str, str], str] = {}
        for name, dance in app.dances.items():
            for step in (step for step in dance["steps"] if "alias" in step):
                names = (f"{name}.{step['id']}", step["written"], step["alias"], step["id"])
                if key := next((key for key in names if key in responses), None):
                    self.keys[name, step["id"]] = key

    def __call__(self, dance: str, step: str) -> Json:
        if (key := self.keys.get((dance, step))) is None:
            payload = {"code": "no_mock", "message": f"Step {step} has no code to run and no mock."}
            return {"errorHoney": {"type": "ErrorHoney", "payload": payload}}
        answers = self._responses[key] if isinstance(self._responses[key], list) else [self._responses[key]]
        answer = answers[min(self._calls[key], len(answers) - 1)]
        self._calls[key] += 1
        return answer.get("onSuccess") or answer["onFail"]

    def answer(self, question: Json) -> Json:
        return self(question["dance"], question["step"])

    def restart(self) -> None:
        """A step that passed a limit has failed for good, so the calls before it stay counted."""

    def installed(self, bundle: Bundle) -> Bundle:
        for name, dance in bundle["dances"].items():
            dance.pop("log", None)
            for step_id, step in dance["steps"].items():
                alias = step.get("alias")
                lacking = alias and "kind" not in step and (alias not in SYSTEM_BEES or is_store_step(alias))
                if (name, step_id) in self.keys or lacking:
                    step |= {"kind": "mock", "output": step.get("bee", step).get("output")}
            # A sketch may name types that it does not have yet.
            named = [dance.get("input"), dance.get("output")]
            named += [each for step in dance["steps"].values() for each in step.get("triggeredBy", [])]
            bundle["types"] = dict.fromkeys(filter(None, named), _ANYTHING) | bundle["types"]
        return bundle | {"testing": True}
