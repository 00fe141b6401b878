"""The door for coding agents: an MCP server on standard input and output. What it says is for a model, in English."""
