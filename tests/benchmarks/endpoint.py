"""What the personal endpoint adds to a call: the official client, to a mock provider directly and through the engine.

The engine is a real `waggle bee`. The two ways take turns, and the mock answers at once.
"""

import os
import re
import subprocess
import sys
import time
from collections import defaultdict

import openai

from apps.client.engine import sources
from apps.client.engine.sources import Model, Source
from apps.client.engine.web.access import endpoint_key
from apps.client.home import Home
from tests.benchmarks._measure import percentiles
from tests.client.web.running import HELLO, Answers, Streams, delta
from tests.llm.service import KEY, Service

CALLS, WARM_UP, CHUNKS = 200, 10, 100


def timed(client, service):
    service.script += [Answers(), Streams(*[delta(content="word ")] * CHUNKS, delta("stop"))]
    start = time.perf_counter()
    assert client.chat.completions.create(model="auto", messages=HELLO).choices[0].message.content == "Hi"
    whole = time.perf_counter()
    next(chunks := client.chat.completions.create(model="auto", messages=HELLO, stream=True))
    first = time.perf_counter()
    assert len(list(chunks)) == CHUNKS
    return {"whole": whole - start, "first_chunk": first - whole, "last_chunk": time.perf_counter() - whole}


def run(scratch):
    home, seconds = Home(scratch), defaultdict(list)
    command, environment = [sys.executable, "-m", "apps.cli", "bee", "--port", "0"], {"WAGGLE_HOME": str(scratch)}
    with Service() as service:
        models = (Model("m", 32_000),)
        sources.keep(home, Source("mock", "other", "free", "openai_chat", models, service.url, KEY, per_day=10**6))
        with subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True) as bee:
            try:
                address = next(found[0] for line in bee.stdout if (found := re.search(r"http://\S+/v1", line)))
                clients = {
                    "direct": openai.OpenAI(base_url=service.url, api_key=KEY),
                    "engine": openai.OpenAI(base_url=address, api_key=endpoint_key(home)),
                }
                for _ in range(WARM_UP + CALLS):
                    for way, client in clients.items():
                        for what, taken in timed(client, service).items():
                            seconds[f"{what}_{way}_"].append(taken)
            finally:
                bee.terminate()
    return {key: ms for name in sorted(seconds) for key, ms in percentiles(seconds[name][WARM_UP:], name).items()}
