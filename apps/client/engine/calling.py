"""Makes a reserved call with one text, and does its accounts."""

from collections.abc import Callable

from apps.client.engine import running
from apps.client.engine.calls import Call
from apps.client.engine.pool import Pool
from apps.llm.providers import asking
from apps.llm.providers.exchange import Question, Reply, Trouble


def ask(pool: Pool, call: Call, text: str, watch: Callable[[Reply], bool] = lambda _reply: True) -> tuple[Reply, str]:
    """The reply, and a line to show if the model was set aside. `watch` is called every second; False ends the call."""
    choice, source = call.choice, call.choice.source
    question = Question(source.protocol, source.address, source.key, choice.model.name, text, choice.most_tokens)
    gives_way = source.kind == "local" and not call.request.is_personal

    def goes_on(reply: Reply) -> bool:
        return watch(reply) and not (gives_way and pool.is_personal_first)

    if source.protocol == "tool":
        reply = running.ask(pool.home, source.service, question, goes_on)
    else:
        reply = asking.ask(question, source.allowance, goes_on)
    return reply, account(pool, call, question, reply)


def account(pool: Pool, call: Call, question: Question, reply: Reply) -> str:
    """Gives a line to show if the model was set aside."""
    pool.settle(call, *reply.spent(question)[:2])
    if reply.trouble in (None, Trouble.CUT_OFF):
        pool.answered(call)
    if not reply.trouble:
        return ""
    return pool.refused(call, reply.trouble, reply.retry_after, reply.detail, is_for_today=reply.is_for_today)
