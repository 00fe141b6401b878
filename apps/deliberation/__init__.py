"""Councils: an append-only journal, and a step that says what is wanted next. The rules do no I/O."""
