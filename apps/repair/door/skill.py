"""The Skill's file, and where each coding agent looks for it."""

from pathlib import Path

from apps.client.agents.known import Agent

NAME = "waggle-repair"


def skill_text() -> str:
    return (Path(__file__).parent / NAME / "SKILL.md").read_text("utf-8")


def skill_file(agent: Agent) -> Path:
    return agent.skills() / NAME / "SKILL.md"
