"""Simulated contributors. They sign as real ones do, know every answer, and guard by comparing text.

They speak HTTP by hand, because a client library would take as much of the machine as the server does.
"""

import asyncio
import json
import random
import re
import secrets
import time
from collections import Counter, defaultdict

from apps.signing import statements
from apps.signing.keys import PrivateKey, to_text
from apps.signing.statements import AUTHORIZATION, Credentials, Signed, text_hash
from apps.trust.verdicts import Verdict, commitment_of

_ROLES = ["builder", "reviewer", "guard"]
_REVIEW = 'FILE: review.json\n```json\n{"summary": "It adds."}\n```\n'


def source(k):
    result = f'resultHoney: {{type: "SumHoney", payload: {{n: payload.n + {k}}}}}'
    report = 'reportHoney: {type: "ReportHoney", payload: {summary: "Added"}}'
    return f"export default class {{ execute({{payload}}) {{ return {{{result}, {report}}}; }} }}"


def _answer_to(card):
    if card["role"] == "reviewer":
        return _REVIEW
    k = re.search(r"bees/Add(\d+)Bee/bee\.js", card["text"])[1]
    return f"FILE: bees/Add{k}Bee/bee.js\n```js\n{source(k)}\n```\n"


def _is_sound(job):
    return job["source"].strip() == source(re.search(r"Add(\d+)Bee", json.dumps(job["bee"]))[1])


class Log:
    def __init__(self):
        self.seconds, self.counts = defaultdict(list), Counter()


class Bee:
    """Each seems to come through a proxy from a network of its own."""

    def __init__(self, port, number):
        self.port, self.site, self.key = port, f"127.0.0.1:{port}", PrivateKey.generate()
        self.address, self.chance = f"10.{number // 250}.{number % 250}.1", random.Random(number)
        self.log, self._link, self._sealed = Log(), None, {}

    async def _exchange(self, request):
        reader, writer = self._link = self._link or await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
        return int(head[9:12]), body

    async def _call(self, name, method, path, facts, *, is_signed=True):
        path, body = f"/api/v1/{path}", json.dumps(facts).encode()
        lines = [f"{method} {path} HTTP/1.1", f"Host: {self.site}", f"X-Forwarded-For: {self.address}"]
        lines += ["Content-Type: application/json", f"Content-Length: {len(body)}"]
        if is_signed:
            at, nonce = time.time_ns() // 10**6, secrets.token_hex(16)
            asked = statements.request(self.site, method=method, path=path, query="", body=body, time=at, nonce=nonce)
            lines.append(f"Authorization: {AUTHORIZATION} {Credentials(self.key.id, at, nonce, self.key.sign(asked))}")
        began = time.perf_counter()
        try:
            status, said = await self._exchange("\r\n".join([*lines, "", ""]).encode() + body)
        except (OSError, asyncio.IncompleteReadError):
            status, said, self._link = 0, b"", None
        self.log.seconds[name].append(time.perf_counter() - began)
        if status // 100 == 2:
            return json.loads(said)
        self.log.counts[f"refused: {name} {status} {said[:120].decode()}"] += 1
        return None

    def _signature(self, statement):
        return str(Signed(self.key.id, self.key.sign(statement)))

    async def join(self):
        proof = to_text(self.key.sign(statements.registration(self.site)))
        offer = {"name": "Simulated", "public_key": to_text(self.key.public.raw), "proof": proof}
        assert await self._call("join", "POST", "guests/", offer, is_signed=False), self.log.counts
        self.hang_up()

    def hang_up(self):
        if self._link:
            self._link[1].close()
        self._link = None

    async def work(self, pace):
        """For ever: claims, takes about `pace` seconds over the task, and hands it in."""
        await asyncio.sleep(self.chance.uniform(0, pace))
        while True:
            work = await self._claim()
            await asyncio.sleep(self.chance.uniform(0.5, 1.5) * pace)
            if work.get("card"):
                await self._hand_in(work["project"]["slug"], work["card"])
            elif work.get("seat"):
                await self._commit(work["seat"])

    async def _claim(self):
        reveals = [{"seat": token, **verdict._asdict()} for token, verdict in self._sealed.items()]
        if not (work := await self._call("claim", "POST", "work/", {"roles": _ROLES, "reveals": reveals})):
            return {}
        for outcome in work["outcomes"]:
            if outcome["code"] != "sealed":
                del self._sealed[outcome["seat"]]
                self.log.counts[f"verdict: {outcome['code']}"] += 1
        self.log.counts["card" if work["card"] else "seat" if work["seat"] else f"none: {work['reason']['code']}"] += 1
        return work

    async def _hand_in(self, slug, card):
        text = _answer_to(card)
        hashes = {"card": text_hash(card["text"]), "text": text_hash(text)}
        signature = self._signature(statements.answer(self.site, project=card["project"], model="", **hashes))
        answer = {"card": card["id"], "text": text, "signature": signature}
        await self._call("answer", "POST", f"projects/{slug}/answers/", answer)

    async def _commit(self, seat):
        token, verdict = seat["token"], Verdict(secrets.token_hex(16), "" if _is_sound(seat["job"]) else "null")
        facts = {"commitment": commitment_of(token, verdict)}
        facts["signature"] = self._signature(
            statements.verdict(self.site, project=seat["project"], seat=token, **facts)
        )
        if await self._call("commit", "PUT", f"seats/{token}/", facts):
            self._sealed[token] = verdict
