"""Usernames. Other people read them beside answers and messages, so none may pass for the site or its owner."""

import re
import unicodedata

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

LONGEST_NAME = 40
# These are written beside Latin letters every day, and look like none of them.
_COMPANION_SCRIPTS = {"CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HANGUL"}
_LOOKALIKES = str.maketrans("01i35аеорсухѕіԝмтгпԁοαρτνικε", "ollesaeopcyxslwmtrndoaptvlke")


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def _plain(character: str) -> str:
    """Unicode's names give the letter under an accent, a stroke or a small capital."""
    found = re.match(r"LATIN .*?\b([A-Z])\b", unicodedata.name(character, ""))
    return found[1].lower() if found else character


def _outline(text: str) -> str:
    """The same for texts that a hurried reader would take for each other."""
    return "".join(map(_plain, text.casefold())).translate(_LOOKALIKES).replace("rn", "m").replace("vv", "w")


_TITLES = "owner|admin|administrator|operator|moderator|staff|support|system|root|official|security|autopilot|visitor"
_RESERVED_WORD = re.compile(f"({_outline('the|site|real')})*({_outline(_TITLES)})(team)?")
_RESERVED_ANYWHERE = re.compile(_outline("waggle|管理员|管理員|站长|站長|官方|客服|系统"))


def _poses_as_the_site(name: str) -> bool:
    whole = re.sub("[._-]", "", name)
    words = [whole, *re.split("[._-]", name)]
    outlines = {_outline(form) for word in words for form in (word, re.sub(r"\d+$", "", word))}
    return bool(_RESERVED_ANYWHERE.search(_outline(whole))) or any(map(_RESERVED_WORD.fullmatch, outlines))


def folded(name: str) -> str:
    """The same for every case and width of a name. `iexact` knows only ASCII on SQLite, and in some locales."""
    return unicodedata.normalize("NFKC", name).casefold()


def checked_name(typed: str) -> str:
    """The name as it is stored. It has no @, so that it is never taken for someone's address."""
    name = unicodedata.normalize("NFKC", typed)
    is_blank = any("FILLER" in unicodedata.name(character, "") for character in name)
    if is_blank or len(name) > LONGEST_NAME or not re.fullmatch(r"[^\W_][\w.-]*", name):
        message = _("Use up to %(most)s letters, digits, dots, hyphens and underscores. Begin with a letter or digit.")
        raise ValidationError(message % {"most": LONGEST_NAME})
    if len({_script(character) for character in name if character.isalpha()} - _COMPANION_SCRIPTS) > 1:
        raise ValidationError(_("That name mixes alphabets, so it could be mistaken for another. Use one alphabet."))
    if _poses_as_the_site(name):
        raise ValidationError(_("That name could be mistaken for this site or whoever runs it. Choose another."))
    return name
