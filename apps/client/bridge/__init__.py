"""`waggle bridge`: commits a project's verified work with the member's own git. docs/bridge.md has the rules."""
