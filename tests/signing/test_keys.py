import hashlib
import json
import stat
import subprocess
import sys
from dataclasses import replace

import pytest

from apps.signing import backups
from apps.signing.keyring import Keyring, Unusable, url_of
from apps.signing.keys import PrivateKey, PublicKey, Statement, from_text, to_text

KEY, OTHER = PrivateKey(bytes(range(32))), PrivateKey(bytes(32))
SAID = Statement("answer", "a.example", {"text": "é", "n": 1})
PASSPHRASE = "four unrelated wörds"


def test_a_seed_always_gives_the_same_key_and_the_id_covers_both_halves():
    assert KEY.id == "df50b83e43306eb520c1dd5455d7114dbdf2b382a18979b1c6ade1271aa731d8"
    assert KEY.id == hashlib.sha256(b"waggle-ed25519-mldsa65-1\0" + KEY.public.raw).hexdigest()


@pytest.mark.parametrize("change", [{"purpose": "request"}, {"site": "b.example"}, {"facts": {"text": "é", "n": 2}}])
def test_a_signature_holds_for_one_statement(change):
    signature = KEY.sign(SAID)
    assert KEY.public.has_signed(replace(SAID, facts={"n": 1.0, "text": "é"}), signature)
    assert not KEY.public.has_signed(replace(SAID, **change), signature)
    assert not OTHER.public.has_signed(SAID, signature)


def test_neither_half_can_be_dropped_or_taken_from_another_signature():
    one, two = KEY.sign(SAID), KEY.sign(SAID)
    for made in (b"", one[:64], one[64:], one[:64] + two[64:], bytes(64) + one[64:], one[64:] + one[:64], one + b"\0"):
        assert not KEY.public.has_signed(SAID, made)


@pytest.mark.parametrize("half", ["_classical", "_lattice"])
def test_whoever_has_broken_one_half_still_cannot_sign(half):
    forger = PrivateKey(KEY.seed)
    setattr(forger, half, getattr(OTHER, half))
    assert not KEY.public.has_signed(SAID, forger.sign(SAID))


def test_a_key_that_is_no_key_has_signed_nothing():
    assert not any(PublicKey(raw).has_signed(SAID, KEY.sign(SAID)) for raw in (b"", bytes(1984), b"\xff" * 1984))


@pytest.mark.parametrize("text", ["AAA=", "AAB", "A A A", "AAAA", "é", "AA\0"])
def test_bytes_are_written_in_one_way(text):
    assert from_text(to_text(b"\xff\xfe"), 2) == b"\xff\xfe"
    with pytest.raises(ValueError):
        from_text(text, 2)


def test_a_key_file_is_private_and_one_that_is_not_is_refused(tmp_path):
    ring = Keyring(tmp_path / "keys")
    ring.keep(KEY, "http://[::1]:8000")
    (path,) = ring.folder.iterdir()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert (ring.find("http://[::1]:8000").key.id, ring.find("http://[::1]:8001")) == (KEY.id, None)
    for text in ("[]", "[" * 100_000):
        path.write_text(text)
        with pytest.raises(Unusable, match="damaged"):
            ring.all()
    path.chmod(0o640)
    with pytest.raises(Unusable, match="chmod 600"):
        ring.all()


def test_a_site_is_read_from_whatever_people_paste():
    assert url_of("Waggle.Example") == url_of("https://waggle.example:443/p/x/?a#b") == "https://waggle.example"
    assert url_of("localhost:8000") == "http://localhost:8000"
    for typed in ("", "ftp://a.example", "https://ann@a.example", "a.example:x", "http://[", "a b", "a\0", "999.1.1.1"):
        with pytest.raises(Unusable):
            url_of(typed)


def test_a_backup_opens_only_unchanged_and_with_its_passphrase():
    text = backups.back_up(KEY, "https://a.example", PASSPHRASE)
    key, url = backups.restore(text.encode(), PASSPHRASE.replace("ö", "o\u0308"))
    assert (key.id, url) == (KEY.id, "https://a.example")
    for file, passphrase in ((text, "another"), (text.replace("a.example", "b.example"), PASSPHRASE)):
        with pytest.raises(backups.BadBackup, match="passphrase is wrong"):
            backups.restore(file.encode(), passphrase)
    for file in ("", "[]", "[" * 5000, "\0", json.dumps(json.loads(text) | {"salt": 1})):
        with pytest.raises(backups.BadBackup, match="not a backup"):
            backups.restore(file.encode(), PASSPHRASE)
    with pytest.raises(backups.BadBackup, match="too short"):
        backups.back_up(KEY, "https://a.example", "short")


def test_the_command_loads_no_cryptography_until_it_needs_it():
    code = "import sys, apps.cli.devices; print({'cryptography', 'httpx2', 'django'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
