"""A coding agent's door to a repair run: MCP tools, and the Skill that tells it how to use them."""
