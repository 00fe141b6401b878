"""Anthropic's Messages API."""

import anthropic
import httpx2

from apps.llm.providers.exchange import Question, Reply, Trouble

_ENDINGS = {
    "max_tokens": Trouble.CUT_OFF,
    "model_context_window_exceeded": Trouble.CUT_OFF,
    "refusal": Trouble.DECLINED,
}


def headers(key: str) -> dict[str, str]:
    return {"X-Api-Key": key, "Anthropic-Version": "2026-10-21"}


async def stream(question: Question, http: httpx2.AsyncClient, reply: Reply) -> None:
    client = anthropic.AsyncAnthropic(
        api_key="withheld",
        base_url=question.address,
        http_client=http,
        timeout=http.timeout,
        max_retries=0,
        open_telemetry=False,
    )
    events = await client.messages.create(
        model=question.model,
        messages=[{"role": "user", "content": question.text}],
        max_tokens=question.most_tokens,
        stream=True,
    )
    async for event in events:
        reply.began = True
        if event.type == "message_start":
            reply.count(event.message.usage.input_tokens, None)
        elif event.type == "content_block_delta" and event.delta.type == "text_delta":
            reply.add(event.delta.text)
        elif event.type == "content_block_delta" and event.delta.type == "thinking_delta":
            reply.add(event.delta.thinking, is_reasoning=True)
        elif event.type == "message_delta":
            reply.count(event.usage.input_tokens, event.usage.output_tokens)
            if event.delta.stop_reason:
                reply.ended, reply.trouble = True, _ENDINGS.get(event.delta.stop_reason)
