import base64
import gzip
import json
import random
import tracemalloc
from contextlib import suppress

import pytest

from agentkit.errors import InputError
from agentkit.presets import links
from agentkit.presets.schema import Preset
from tests.presets import any_text

PRESET = Preset(name="pirate", prefix="Ahoy ")
TOKEN = links.encode(PRESET)


def token_of(data):
    return "p1" + base64.urlsafe_b64encode(gzip.compress(data)).decode().rstrip("=")


def test_every_byte_survives():
    for preset in any_text.presets(300):
        assert links.from_url(links.to_url(preset, "https://example.com/app?old=1#top")) == preset


def test_a_link_opens_however_it_is_pasted():
    url = links.to_url(PRESET)
    for pasted in (TOKEN, f" <{url}>.\n", f"{url[:70]}\r\n{url[70:]}", f"{url}&a=b#top"):
        assert links.from_url(pasted) == PRESET
    with pytest.raises(InputError, match="has no"):
        links.from_url("https://example.com/")


def test_every_cut_is_refused():
    for length in range(len(TOKEN)):
        with pytest.raises(InputError, match="cut off"):
            links.decode(TOKEN[:length])


def test_damage_never_gives_another_preset():
    rng = random.Random(2)
    for _ in range(3000):
        at = rng.randrange(len(TOKEN))
        noise = rng.choice([rng.choice(TOKEN), any_text.text(rng)])
        with suppress(InputError):
            assert links.from_url(TOKEN[:at] + noise + TOKEN[at + rng.randrange(3) :]) == PRESET


def test_any_value_in_any_field_is_refused_or_survives_another_link():
    rng, opened = random.Random(4), 0
    values = [None, True, -1, 1.5, 10**400, float("nan"), "", "\ud800", "x" * 300, [[]], {"": 1}]
    whole = PRESET.changed({"tools": [{"use": "canned"}]}).model_dump_json()
    for _ in range(1000):
        data = json.loads(whole)
        part = rng.choice([data, data["sampling"], data["labels"], data["tools"][0]])
        part[rng.choice(list(part))] = rng.choice(values)
        try:
            preset = links.decode(token_of(json.dumps(data).encode()))
        except InputError:
            continue
        opened += 1
        assert links.decode(links.encode(preset)) == preset
    assert opened > 50


def test_a_bomb_is_refused_without_unpacking_it():
    bomb = token_of(b" " * 40_000_000)
    assert len(bomb) < links.MAX_TOKEN_CHARS
    tracemalloc.start()
    with pytest.raises(InputError, match="too large"):
        links.decode(bomb)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000_000


def test_refusals():
    for token, message in {
        "p2" + TOKEN[2:]: "Upgrade",
        token_of(b'{"format": 2}'): "Upgrade",
        token_of(b'{"base_url": "x"}'): "unknown key",
        token_of(b"[" * 100_000): "damaged",
        token_of(b"\xff"): "damaged",
        TOKEN * 1000: "too large",
    }.items():
        with pytest.raises(InputError, match=message):
            links.decode(token)
    with pytest.raises(InputError, match="Share it as a file"):
        links.encode(Preset(prefix=random.Random(3).randbytes(90_000).hex()))
