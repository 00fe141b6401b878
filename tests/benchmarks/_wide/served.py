"""Through a real `waggle serve`. Its queries are not counted."""

import re

from apps.client import projects
from apps.client.home import Home
from apps.projects.models import Project
from apps.signing.client import Client
from apps.signing.keys import PrivateKey
from tests.benchmarks._measure import UNLIMITED
from tests.benchmarks._wide.building import sums
from tests.client.mcp.stdio import agent_at
from tests.goals import growing
from tests.personal.people import App
from tests.server import Tab
from tests.swarm.building import reply


def sockets(clock, scale):
    app, clock.size = App(clock.name, read=["visitor"], change=["visitor"]), f"{1000 * scale:,} records"
    app.fill([{"id": f"n{n}", "text": f"Note {n}", "owner": "ann"} for n in range(1000 * scale)])
    Project.objects.filter(slug=app.slug).update(listing="public")
    clock.server.environment |= UNLIMITED
    clock.time("Start a server", "command", clock.server.start)
    Tab(clock.server, app.slug).close()
    tab = clock.time("Open an app", "socket", lambda: Tab(clock.server, app.slug))
    assert tab.feeds["notes"]
    assert clock.time("A click", "socket", lambda: tab.do("GoHoney", text="Milk"), 21) is None
    tab.close()


def mcp(clock, scale):
    tree = sums(scale)
    Project.objects.filter(id=tree.project.id).update(listing="public")
    home, url, clock.size = Home(clock.folder), clock.server.start().url, f"{36 * scale} Bees"
    Client(key := PrivateKey.generate(), url).start_as_guest("Laptop")
    home.keyring.keep(key, url)
    projects.choose(home, projects.Chosen(url, tree.project.slug, tree.project.name, is_private=False))
    with agent_at(clock.folder) as agent:
        clock.time("Join a project", "MCP", lambda: agent.do("swarm_join", model="Small 1"))
        # The first answer also starts the gate, at both ends.
        for _turn in range(2):
            card = clock.time("Take a card", "MCP", lambda: agent.do("swarm_next"))
            text = reply(growing.code(int(re.search(r"bees/Add(\d+)Bee/bee\.js", card)[1])))
            said = clock.time(
                "Answer, and hear the verdict", "MCP", lambda text=text: agent.do("swarm_submit", text=text)
            )
            assert "Accepted" in said, said
        clock.time("Status", "MCP", lambda: agent.do("swarm_status"), 3)
