"""An app's files: what they may hold, the static checks, and the compiler. docs/format.md is the reference."""
