"""A browser, the command and a real server agree on keys, backups and signatures."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
import rfc8785
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from apps.signing import backups
from apps.signing.client import Client, Signer
from apps.signing.keyring import Keyring
from apps.signing.keys import SIGNATURE_BYTES, PrivateKey, Statement, from_text, to_text
from apps.signing.statements import site_at, text_hash
from tests.swarm.building import reply

pytestmark = pytest.mark.slow

PASSPHRASE = "four unrelated wörds 蜂"
# It fails the gate, so the same card can be answered again.
TEXT = "\n" + reply({"plan.json": '{"name": "蜜蜂 🐝"}'})
AWKWARD = {
    "numbers": [333333333.33333329, 1e30, 4.5, 0.002, 1e-27, -0.0, 2**53 - 1],
    "text": "€$\x0f\nA'B\"\\/\x7f\u2028",
    "order": {"\ufb33": 1, "😀": 2, "10": 3, "9": 4, "": [None, True, {}, []]},
}


def is_accessible(page):
    page.wait_for_load_state()
    return [each["id"] for each in Axe().run(page).response["violations"]] == []


def command(server, folder, *words, typed=None):
    """In a session of its own it has no terminal, and so reads a passphrase from its input."""
    running = subprocess.Popen(
        [*server.program, "key", *map(str, words)],
        cwd=server.folder,
        env=server.environment | {"WAGGLE_KEYS": str(folder)},
        text=True,
        start_new_session=True,
        **dict.fromkeys(["stdin", "stdout"], subprocess.PIPE),
        stderr=subprocess.STDOUT,
    )
    return running if typed is None else running.communicate(typed, timeout=60)[0]


def start(page, server):
    page.goto(f"{server.url}/create/")
    page.locator("[name=goal]").fill("A private\nto-do list")
    page.locator("main form button:not([type=button])").last.click()
    return page.url.split("/")[-2]


def paste(page, server, slug):
    """Who signed it."""
    page.get_by_label("Paste the AI's reply").fill(TEXT)
    page.get_by_label("Which AI was it?").fill(" Small 1 ")
    with page.expect_navigation():
        page.get_by_role("button", name="Check the reply").click()
    expect(page.get_by_text("Send the AI this correction")).to_be_visible()
    there = f"{server.url}/api/v1/projects/{slug}/answers/"
    return page.request.get(f"{there}{page.request.get(there).json()['results'][0]['id']}/").json()["signed_by"]


def test_a_browser_signs_what_is_pasted_and_its_backup_works_in_a_terminal(own_server, window, tmp_path):
    page, asked = window(own_server.start().sign_in_link), []
    page.on("request", lambda request: asked.append(request.url))
    slug = start(page, own_server)
    assert paste(page, own_server, slug) is None
    assert not any("noble" in url or "/signing/" in url for url in asked)

    page.goto(f"{own_server.url}/accounts/devices/browser/?next=/bee/{slug}/")
    expect(page.get_by_label("Name of the device")).to_be_visible()
    assert is_accessible(page)
    page.get_by_role("button", name="Add this browser").click()
    expect(page.get_by_text("This browser signs your answer")).to_be_visible()
    assert (key_id := paste(page, own_server, slug))
    expect(page.get_by_text("This browser signs your answer")).to_be_visible()

    page.route("**/ml-dsa.js", lambda route: route.abort())
    with page.expect_event("requestfailed"):
        slug = start(page, own_server)
    assert paste(page, own_server, slug) is None

    page.goto(f"{own_server.url}/accounts/devices/")
    for label in ("Passphrase (12", "The passphrase again"):
        page.get_by_label(label).fill(PASSPHRASE)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download a backup").click()
    assert is_accessible(page)
    assert "is restored" in command(own_server, tmp_path, "restore", download.value.path(), typed=PASSPHRASE)
    assert Keyring(tmp_path).find(own_server.url).key.id == key_id
    assert "“My browser”, signs as" in command(own_server, tmp_path, typed="")

    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("You have no devices")).to_be_visible()
    assert "is revoked" in command(own_server, tmp_path, typed="")


def test_a_terminal_is_added_and_its_backup_works_in_a_browser(own_server, window, tmp_path):
    page, file = window(own_server.start().sign_in_link), tmp_path / "backup"
    with command(own_server, tmp_path, "add", own_server.url, "--name", "Desk") as adding:
        try:
            link, _gap, code, _gap, last = (adding.stdout.readline() for _line in range(5))
            page.goto(re.search(r"http\S+", link)[0])
            page.get_by_label("The code").fill(code)
            page.get_by_role("button", name="Continue").click()
            expect(page.get_by_text(re.search(r"fingerprint (.*)\. ", last)[1])).to_be_visible()
            assert is_accessible(page)
            page.get_by_role("button", name="Add this device").click()
            assert "“Desk”, signs as" in adding.communicate(timeout=60)[0]
        finally:
            adding.kill()
    assert "The key is in" in command(own_server, tmp_path, "backup", file, typed=f"{PASSPHRASE}\n" * 2)
    key = backups.restore(file.read_bytes(), PASSPHRASE)[0]

    page.get_by_role("link", name="Add this browser").click()
    page.get_by_text("Use a backup, and").click()
    page.get_by_label("The backup file").set_input_files(file)
    for passphrase, said in (("wrong", "The passphrase is wrong"), (PASSPHRASE, "This browser now signs")):
        page.get_by_label("Passphrase").fill(passphrase)
        page.get_by_role("button", name="Add this browser").click()
        expect(page.get_by_text(said)).to_be_visible()
    expect(page.get_by_role("heading", name="Desk This browser")).to_be_visible()

    seed = bytes(range(32))
    found = page.evaluate(
        """async ([seed, text]) => {
          const { keyFrom } = await import("/static/signing/keys.js");
          const { canonical, textHash } = await import("/static/signing/encoding.js");
          const [key, facts] = [await keyFrom(Uint8Array.from(seed)), JSON.parse(text)];
          return [key.id, key.publicKey, canonical(facts), await textHash("é\\r\\n\\r🐝"), await key.sign("a", facts)];
        }""",
        [list(seed), json.dumps(AWKWARD)],
    )
    public = PrivateKey(seed).public
    assert found[:4] == [public.id, to_text(public.raw), rfc8785.dumps(AWKWARD).decode(), text_hash("é\n\n🐝")]
    assert public.has_signed(Statement("a", site_at(own_server.url), AWKWARD), from_text(found[4], SIGNATURE_BYTES))

    request = httpx2.Request("GET", f"{own_server.url}/api/v1/directory/?q=蜂 %2F+x")
    request.headers["Authorization"] = Signer(key).authorization(request)
    with httpx2.Client(trust_env=False) as plain, ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(lambda _each: plain.send(request).status_code, range(8))) == [200] + [401] * 7
        with Client(key, own_server.url, trust_env=False) as client:
            assert {each["id"] for each in pool.map(lambda _n: client.call("GET", "me/device/"), range(24))} == {key.id}
        own_server.restart()
        assert plain.send(request).json()["code"] == "replayed"

    assert "is removed" in command(own_server, tmp_path, "remove", typed="y\n")
    page.reload()
    expect(page.get_by_text("You have no devices")).to_be_visible()
