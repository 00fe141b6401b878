import asyncio
import threading

from apps.client.home import Home
from apps.client.mcp.errands import Errands
from apps.client.mcp.fencing import fenced, visible
from apps.client.mcp.session import Session
from apps.client.mcp.tools import TOOLS


def test_a_verdict_that_comes_too_late_is_told_once_with_the_next_reply(tmp_path, monkeypatch):
    gate, errands = threading.Event(), Errands(Home(tmp_path))
    monkeypatch.setattr(Session, "swarm_submit", lambda _session, text: gate.wait() and f"Accepted {text}.")

    def run(name, patience, **given):
        monkeypatch.setattr("apps.client.mcp.errands.PATIENCE", patience)
        return asyncio.run(errands.run(name, TOOLS[name], given)).text

    try:
        assert "still at work" in run("swarm_submit", 0, text="this")
    finally:
        gate.set()
    assert run("swarm_status", 60).startswith("Your earlier swarm_submit has ended. Accepted this.")
    assert "earlier" not in run("swarm_status", 60)


def test_strangers_text_cannot_hide_or_close_its_fence():
    assert visible("a\x1b\u202e\U000e0041\ud800é\r\n\t") == "a\\u001b\\u202e\\udb40\\udc41\\ud800é\n\t"
    closing = fenced("card", "").splitlines()[-1]
    assert not fenced("card", closing).endswith(closing)
