"""Every link from a table to a person, and what their export takes from it. A test finds any that is not here."""

from typing import NamedTuple

OF_THE_PROJECT = "project__slug"


class Section(NamedTuple):
    model: str
    link: str
    fields: tuple[str, ...]
    guarded: tuple[str, ...] = ()
    """Given only while they may see the project."""


PROFILE = ("username", "email", "first_name", "last_name", "language", "wants_mail", "date_joined", "last_login")

SECTIONS = {
    "addresses": Section("account.EmailAddress", "user", ("email", "verified", "primary")),
    "connections": Section(
        "socialaccount.SocialAccount", "user", ("provider", "uid", "date_joined", "last_login", "extra_data")
    ),
    "second_factors": Section("mfa.Authenticator", "user", ("type", "created_at", "last_used_at")),
    "tokens": Section("accounts.ApiToken", "user", ("name", "created", "expires", "last_used")),
    "devices": Section("identity.Key", "user", ("id", "name", "created", "last_used", "revoked", "may_start")),
    "memberships": Section("projects.Membership", "user", ("role",), (OF_THE_PROJECT,)),
    "answers": Section("cells.Answer", "by", ("created", "card__role", "model", "status"), (OF_THE_PROJECT, "text")),
    "cells": Section("cells.Cell", "worker", ("kind", "status", "model", "finished"), (OF_THE_PROJECT, "subject")),
    "cards_dealt": Section("cells.Deal", "person", ("since", "tries", "failures"), (OF_THE_PROJECT, "cell__subject")),
    "strikes": Section("cells.Allowance", "person", ("is_proven", "clear", "resumes")),
    "files": Section("beehub.Artifact", "contributor", ("created", "model"), (OF_THE_PROJECT, "path", "version")),
    "skills": Section("skills.SkillVersion", "by", ("created", "model"), (OF_THE_PROJECT, "name", "version", "text")),
    "notes": Section("board.Note", "by", ("at", "kind"), (OF_THE_PROJECT, "text")),
    "preferences": Section("memory.Preference", "person", ("at", "text")),
    "byline": Section("receipts.Byline", "person", ("text",)),
    "receipts": Section("receipts.Receipt", "by", ("at",), (OF_THE_PROJECT, "commit", "branch", "pull", "merge")),
    "decisions": Section("governance.Decision", "by", ("at", "kind"), (OF_THE_PROJECT, "subject", "reason")),
    "decisions_about_you": Section("governance.Decision", "about", ("at", "kind"), (OF_THE_PROJECT, "subject")),
    "app_email": Section("mail.Consent", "person", ("given", "withdrawn", OF_THE_PROJECT)),
    "reports": Section("moderation.Report", "by", ("created", "kind", "text", "is_open"), (OF_THE_PROJECT,)),
    "councils": Section("councils.Run", "by", ("created",), (OF_THE_PROJECT, "name", "question")),
    "repository_cells": Section(
        "repositories.RepositoryCell", "by", ("created", "state"), (OF_THE_PROJECT, "goal", "branch", "scope", "pins")
    ),
    "council_memories": Section("memory.Recollection", "by", ("at",), (OF_THE_PROJECT, "namespace", "text")),
    "council_turns": Section("councils.Exchange", "by", ("started", "door", "model"), (OF_THE_PROJECT, "answer")),
    "autopilot": Section(
        "autopilot.Autopilot", "by", ("service", "role_models", "token_budget", "money_budget"), (OF_THE_PROJECT,)
    ),
}

WITHOUT_A_SECTION = {
    ("hives.Identity", "account"): "It leads to their records, which are in apps/.",
    ("accounts.User_groups", "user"): "Waggle puts nobody in a group.",
    ("accounts.User_user_permissions", "user"): "Waggle grants no permissions.",
    ("admin.LogEntry", "user"): "Beekeeping writes decisions instead.",
}
