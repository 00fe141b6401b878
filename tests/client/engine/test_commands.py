import pytest
from click.testing import CliRunner

from apps.cli.main import main
from apps.client.engine import discovery
from apps.client.engine.services import SERVICES
from apps.client.engine.sources import sources
from apps.client.home import Home
from tests.client.engine.lent import Catalogue
from tests.llm.service import KEY

FREE = {"prompt": "0", "completion": "0"}


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("WAGGLE_HOME", str(tmp_path))
    return Home()


@pytest.fixture
def service(home, monkeypatch):
    """Every service's usual address is the mock's."""
    with Catalogue() as service:
        for name, each in SERVICES.items():
            if each.address:
                monkeypatch.setitem(SERVICES, name, each._replace(address=service.address))
        yield service


def engine(line, typed=KEY, code=0, **options):
    result = CliRunner().invoke(main, ["engine", *line.split()], input=typed, catch_exceptions=False, **options)
    assert result.exit_code == code, result.output
    assert KEY not in result.output
    return result.output


def names(home):
    return [model.name for source in sources(home) for model in source.models]


def test_openrouter_lends_only_free_text_models_and_drops_one_that_begins_to_cost(home, service):
    service.pages["/v1/key"] = 200, {"data": {"free_model_daily_requests": {"limit": 1000}}}
    service.lists(
        {"id": "a:free", "pricing": FREE, "context_length": 9e9, "top_provider": {"context_length": 64_000}},
        {"id": "trial", "pricing": FREE},
        {"id": "music", "pricing": FREE, "architecture": {"output_modalities": ["text", "audio"]}},
        {"id": "by-request", "pricing": FREE | {"request": "0.01"}},
        {"id": "auto", "pricing": {"prompt": "-1", "completion": "-1"}},
        {"id": "unpriced"},
    )
    assert "cannot be lent" in engine("add openrouter --model auto", code=1)
    assert "700 of them for the swarm" in engine("add openrouter")
    assert names(home) == ["a:free", "trial"] and "64,000 tokens" in engine("list")
    service.lists({"id": "trial", "pricing": {"prompt": "0.1"}}, {"id": "new:free", "pricing": FREE})
    discovery.refresh(home)
    assert names(home) == ["new:free"]


@pytest.mark.parametrize(
    ("name", "entries", "lent", "context"),
    [
        ("gemini", ["models/gemini-3.8-flash", "models/gemini-3.1-pro"], "gemini-3.8-flash", 250_000),
        ("groq", [{"id": "oss", "context_window": 131_072}, "whisper-large", "groq/compound"], "oss", 8000),
        ("mistral", [{"id": "mistral-latest", "max_context_length": 9000}, "mistral-2508"], "mistral-latest", 9000),
        ("ollama", ["qwen:8b", "nomic-embed-text", "big:120b-cloud"], "qwen:8b", 4096),
        ("llamacpp", [{"id": "a.gguf", "meta": {"n_ctx": 8192, "n_ctx_train": 99_000}}], "a.gguf", 8192),
    ],
)
def test_each_service_lends_its_text_models(home, service, name, entries, lent, context):
    service.lists(*entries)
    engine(f"add {name}")
    assert [(model.name, model.context) for model in sources(home)[0].models] == [(lent, context)]


@pytest.mark.parametrize(
    ("words", "typed"), [("", f"\ufeff{KEY}\r\n"), ("--key-env MY_KEY", ""), (f"--key {KEY}", ""), ("--key -", KEY)]
)
def test_a_key_is_read_kept_privately_and_removed(home, service, words, typed):
    service.lists("m")
    engine(f"add groq {words}", typed, env={"MY_KEY": KEY})
    assert service.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert home.path("engine").stat().st_mode & 0o777 == 0o600
    engine("remove groq")
    assert KEY not in home.path("engine").read_text() and "You lend no AI" in engine("")


def test_a_paid_key_waits_for_a_budget(service):
    assert "Unused until" in engine("add anthropic --model m --price-in 3 --price-out 15")
    assert "10.00 of 10.00 left this month, 7.00" in engine("set anthropic --budget 10")
    assert not service.requests


@pytest.mark.parametrize(
    ("line", "typed", "said"),
    [
        ("add groq", KEY, "refused the key"),
        ("add groq", "", "No key was given"),
        ("add groq", "two words", "not a key"),
        ("add groq --budget 3", KEY, "--kind paid"),
        ("add groq --name a/b", KEY, "That name"),
        ("add openai --model m", KEY, "--price-in"),
        ("add openai --kind local", KEY, "needs a budget"),
        ("add custom", KEY, "--address"),
        ("add ollama --address localhost:80", "", "not a service's address"),
        ("add ollama --address http://me:secret@localhost/v1", "", "not a service's address"),
        ("remove nothing", "", "You lend nothing called"),
        ("set nothing --per-day 3", "", "You lend nothing called"),
    ],
)
def test_a_mistake_gives_one_line_and_keeps_nothing(home, service, line, typed, said):
    service.pages["/v1/models"] = 401, {"error": {"message": KEY}}
    [only] = engine(line, typed, code=1).splitlines()
    assert said in only and not sources(home)


@pytest.mark.parametrize("name", ["ollama", "groq"])
def test_a_public_address_is_not_local_and_gets_no_key_in_the_clear(service, monkeypatch, name):
    monkeypatch.setattr("apps.client.engine.adding.is_public", lambda _address: True)
    assert "not on your own computer" in engine(f"add {name}", code=1)
    assert not service.requests


def test_usual_ports_are_tried_only_on_request(service):
    service.lists("m")
    engine("status")
    assert not service.requests
    assert "waggle engine add ollama" in engine("find")
