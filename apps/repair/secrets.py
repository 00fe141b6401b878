"""Finds keys and tokens, so that none reaches a card, the journal or a commit. No service is asked about them."""

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import PurePosixPath

MASK = "[secret hidden by waggle]"

_FILES = (
    ".env", ".env.*", "*.env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials",
    "*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.kdbx", "*.tfvars", "*.tfstate",
    "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*",
    "credentials", "credentials.json", "secrets.json", "secrets.toml", "secrets.y*ml", "service-account*.json",
)  # fmt: skip
_SAMPLES = (".example", ".sample", ".template", ".pub")
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD)S?$")
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(.{0,20000}?)-----END ", re.S)
_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{16,}")
# Each needs a digit, which spares the likes of user:password@example.com in tests.
_PASSWORDS = (
    re.compile(r"://[^\s:/@]{1,100}:((?=[^\s/@]{0,99}\d)[^\s/@{}$]{12,100})@"),
    re.compile(
        r"""(?i)(?:password|secret|api_?key|secret_?key|(?:access|auth|api)_?token)["']? ?[:=] ?"""
        r"""["']((?=[^\s"']{0,199}\d)[^\s"']{20,200})["']"""
    ),
)


@cache
def _tokens() -> list[re.Pattern[str]]:
    from detect_secrets.plugins import aws, azure_storage_key, github_token, gitlab_token, npm, openai, pypi_token
    from detect_secrets.plugins.sendgrid import SendGridDetector
    from detect_secrets.plugins.slack import SlackDetector
    from detect_secrets.plugins.stripe import StripeDetector

    detectors = (
        aws.AWSKeyDetector,
        azure_storage_key.AzureStorageKeyDetector,
        github_token.GitHubTokenDetector,
        gitlab_token.GitLabTokenDetector,
        npm.NpmDetector,
        openai.OpenAIDetector,
        pypi_token.PypiTokenDetector,
        SendGridDetector,
        SlackDetector,
        StripeDetector,
    )
    unknown_to_it = re.compile(
        r"\b(?:sk-(?:ant|proj|or)-[\w-]{30,}|github_pat_\w{30,}|AIza[\w-]{35}|(?:gsk|hf)_[^\W_]{30,})"
    )
    return [unknown_to_it, *(pattern for detector in detectors for pattern in detector().denylist)]


def is_secret_file(path: str) -> bool:
    name = PurePosixPath(path).name.lower()
    return not name.endswith(_SAMPLES) and any(fnmatchcase(name, pattern) for pattern in _FILES)


def secrets_in(text: str) -> set[str]:
    """None spans lines."""
    found = {match[0] for pattern in _tokens() for match in pattern.finditer(text) if "\n" not in match[0]}
    found.update(password for pattern in _PASSWORDS for password in pattern.findall(text))
    found.update(line for body in _PRIVATE_KEY.findall(text) for line in _KEY_LINE.findall(body))
    own = (value for name, value in os.environ.items() if _SECRET_NAME.search(name))
    return found | {value for value in own if len(value) >= 16 and "\n" not in value and value in text}


def masked(text: str, also: Iterable[str] = ()) -> str:
    for secret in sorted({*secrets_in(text), *also}, key=len, reverse=True):
        text = text.replace(secret, MASK)
    return text
