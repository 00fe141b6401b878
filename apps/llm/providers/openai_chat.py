"""OpenAI's Chat Completions, which Ollama, llama.cpp and most other services also speak."""

from functools import partial

import httpx2
import openai

from apps.llm.providers.exchange import Question, Reply, Trouble

_ENDINGS = {"length": Trouble.CUT_OFF, "content_filter": Trouble.DECLINED, "error": Trouble.BROKEN}


def headers(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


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
                reply.add(delta.content)
                for name in ("reasoning", "reasoning_content"):
                    reply.add(getattr(delta, name, None), is_reasoning=True)
                if delta.refusal:
                    reply.trouble, reply.detail = Trouble.DECLINED, reply.detail + delta.refusal
            if choice.finish_reason:
                reply.ended, reply.trouble = True, reply.trouble or _ENDINGS.get(choice.finish_reason)
