"""OpenAI's Chat Completions, which Ollama, llama.cpp and most other services also speak."""

from functools import partial

import httpx2
import openai

from apps.llm.providers.exchange import Question, Reply, Trouble

_ENDINGS = {
    "length": Trouble.CUT_OFF,
    "content_filter": Trouble.DECLINED,
    # Mistral's and OpenRouter's.
    "model_length": Trouble.CUT_OFF,
    "error": Trouble.BROKEN,
    # DeepSeek's.
    "insufficient_system_resource": Trouble.OVERLOADED,
    "aborted": Trouble.BROKEN,
}


def headers(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def _add(content: object, reply: Reply, *, is_reasoning: bool = False) -> None:
    """Mistral's reasoning models send a list of parts in place of text."""
    match content:
        case str(text) | {"type": "text", "text": str(text)}:
            reply.add(text, is_reasoning=is_reasoning)
        case {"type": "thinking", "thinking": thinking}:
            _add(thinking, reply, is_reasoning=True)
        case list(parts):
            for part in parts:
                _add(part, reply, is_reasoning=is_reasoning)


async def stream(question: Question, http: httpx2.AsyncClient, reply: Reply) -> None:
    client = openai.AsyncOpenAI(
        api_key="withheld", base_url=question.address, http_client=http, timeout=http.timeout, max_retries=0
    )
    create = partial(
        client.chat.completions.create,
        model=question.model,
        messages=[{"role": "user", "content": question.text}],
        stream=True,
        stream_options={"include_usage": True},
    )
    try:
        # Some servers silently ignore the newer name, which would leave the answer with no limit.
        chunks = await create(max_tokens=question.most_tokens)
    except openai.UnprocessableEntityError as error:
        # Mistral refuses the option, and counts tokens unasked.
        if "stream_options" not in error.message:
            raise
        chunks = await create(max_tokens=question.most_tokens, stream_options=openai.omit)
    except openai.BadRequestError as error:
        if "max_completion_tokens" not in error.message:
            raise
        chunks = await create(max_completion_tokens=question.most_tokens)
    assert isinstance(chunks, openai.AsyncStream)
    async for chunk in chunks:
        reply.began = True
        if chunk.usage:
            reply.count(chunk.usage.prompt_tokens, chunk.usage.completion_tokens)
        for choice in chunk.choices or []:
            if delta := choice.delta:
                _add(delta.content, reply)
                for name in ("reasoning", "reasoning_content"):
                    reply.add(getattr(delta, name, None), is_reasoning=True)
                if delta.refusal:
                    reply.trouble, reply.detail = Trouble.DECLINED, reply.detail + delta.refusal
            if choice.finish_reason:
                reply.ended, reply.trouble = True, reply.trouble or _ENDINGS.get(choice.finish_reason)
