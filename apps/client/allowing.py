"""Which models may be shown a private project's cards. Its owner chooses, and the contributor's machine obeys."""

from fnmatch import fnmatchcase

from apps.formats.files import Json


def is_allowed(allowed: Json, kind: str, name: str) -> bool:
    """`allowed` is the project's `allowed_models` in the API, which is None for a public one."""
    if allowed is None:
        return True
    patterns = allowed["names"] or ["*"]
    return kind in allowed["kinds"] and any(fnmatchcase(name.casefold(), each.casefold()) for each in patterns)
