"""The person's own `git` and `gh`, run as argument lists. Nothing here changes their files, index, HEAD or branches."""
