"""What is set aside after each kind of refusal, for how long, and what the person is told."""

from typing import NamedTuple

from apps.llm.providers.exchange import Trouble
from apps.wording import _

FIRST_SECONDS, HOUR, DAY = 15, 3600, 86_400


class Rule(NamedTuple):
    """With no `seconds`, the wait doubles at each refusal in a row, up to an hour."""

    is_whole_source: bool = False
    seconds: float = 0
    is_about_request: bool = False


RULES = {
    Trouble.BAD_KEY: Rule(is_whole_source=True, seconds=DAY),
    Trouble.NO_CREDIT: Rule(is_whole_source=True, seconds=HOUR),
    Trouble.REDIRECTED: Rule(is_whole_source=True, seconds=DAY),
    Trouble.PRIVATE: Rule(is_whole_source=True, seconds=DAY),
    Trouble.UNREACHABLE: Rule(is_whole_source=True),
    Trouble.FORBIDDEN: Rule(seconds=DAY),
    Trouble.UNKNOWN_MODEL: Rule(seconds=DAY),
    Trouble.RATE_LIMITED: Rule(),
    Trouble.OVERLOADED: Rule(),
    Trouble.TIMED_OUT: Rule(),
    Trouble.BROKEN: Rule(),
    Trouble.TOO_LONG: Rule(seconds=DAY, is_about_request=True),
    Trouble.BAD_REQUEST: Rule(is_about_request=True),
    Trouble.DECLINED: Rule(is_about_request=True),
}


def seconds_aside(rule: Rule, times: int, retry_after: float) -> float:
    back_off = rule.seconds or min(FIRST_SECONDS << min(times - 1, 10), HOUR)
    return min(retry_after, 7 * DAY) or back_off


def reason(trouble: Trouble) -> str:
    return {
        Trouble.BAD_KEY: _("Its key or sign-in was refused. Renew that, then run “waggle engine add” again."),
        Trouble.NO_CREDIT: _("The account has no credit or quota left."),
        Trouble.REDIRECTED: _("The address has moved. Add it again with “waggle engine add”."),
        Trouble.PRIVATE: _("The address may not be called. Add it again with “waggle engine add”."),
        Trouble.UNREACHABLE: _("It cannot be reached. Check that it is installed or running, and that you are online."),
        Trouble.FORBIDDEN: _("Your account may not use this model."),
        Trouble.UNKNOWN_MODEL: _("The service has no such model."),
        Trouble.RATE_LIMITED: _("Its rate limit was reached."),
        Trouble.OVERLOADED: _("The service is overloaded."),
        Trouble.TIMED_OUT: _("It took too long."),
        Trouble.TOO_LONG: _("The request was too long for it. It still takes shorter ones."),
        Trouble.BAD_REQUEST: _("The service turned the request down."),
        Trouble.DECLINED: _("The model declined to answer."),
    }.get(trouble, _("Its answer broke off."))
