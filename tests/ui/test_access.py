"""Who is admitted, and when nobody is. No test here listens on any address."""

from unittest.mock import patch

import pytest
from streamlit import config
from streamlit.runtime.context import ContextProxy
from streamlit.testing.v1 import AppTest

from agentkit.api import admission
from agentkit.cli.serve import server_flags
from agentkit.errors import InputError
from tests.support.app import ROOT, agentkit

AUTH = {
    "redirect_uri": "https://playground.example.com/oauth2callback",
    "cookie_secret": "stand-in" * 4,
    "client_id": "playground",
    "client_secret": "stand-in",
    "server_metadata_url": "https://id.example.com/.well-known/openid-configuration",
}


def shown(options=(), auth=None):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.secrets = {"auth": auth} if auth else {}
    chosen = {"server.address": "localhost", **dict(options)}
    with patch("streamlit.get_option", lambda name: chosen.get(name, config.get_option(name))):
        app.switch_page("pages/presets.py").run()
    assert not app.exception
    return " ".join(element.proto.body for element in app.get("html")), app


@pytest.mark.parametrize(
    ("email", "admitted"),
    [
        ("editor@example.com", True),
        ("EDITOR@Example.COM", True),
        ("anybody@example.org", True),
        ("anybody@work.example", True),
        ("reviewer@example.com", False),
        ("chief-editor@example.com", False),
        ("anybody@notexample.org", False),
        ("anybody@sub.example.org", False),
        ("anybody@example.org.example.net", False),
        ("anybody@example.net@example.org", False),
        ("anybody@wor\u212a.example", False),
        ("editor@example.com\n", False),
        ("example.org", False),
    ],
)
def test_the_list(monkeypatch, email, admitted):
    monkeypatch.setenv(admission.LIST_VARIABLE, "Editor@example.com; example.org, @work.example")
    address = admission.verified_address({"email": email, "email_verified": True})
    assert bool(address and admission.is_listed(address)) == admitted


@pytest.mark.parametrize("claims", [{}, {"email_verified": False}, {"email_verified": "false"}])
def test_an_unverified_address_counts_for_nothing(claims):
    assert admission.verified_address({"email": "editor@example.com", **claims}) is None


def test_one_person_needs_no_sign_in():
    text, app = shown()
    assert "A read-only file" in text
    assert "Import" in [button.label for button in app.button]


@pytest.mark.parametrize(
    ("options", "headers", "cause"),
    [
        ({"server.address": "0.0.0.0"}, {}, "listens on 0.0.0.0"),
        ({"server.address": None}, {}, "listens on every interface"),
        ({"server.allowedHosts": ["localhost", "*"]}, {}, "answers to the name *"),
        ({}, {"X-Forwarded-For": "192.0.2.1"}, "through a proxy"),
        ({}, {"Forwarded": "for=192.0.2.1"}, "through a proxy"),
        ({}, {"Host": "localhost:8501", "Origin": "https://example.com"}, "through a proxy"),
    ],
)
def test_an_exposed_app_without_sign_in_serves_nobody(monkeypatch, options, headers, cause):
    monkeypatch.setattr(ContextProxy, "headers", headers)
    text, app = shown(options)
    assert cause in text
    assert "secrets.toml" in text
    assert not app.button


@pytest.mark.parametrize(
    ("auth", "allowed", "words"),
    [
        (AUTH, "", "nobody is allowed in yet"),
        (AUTH, "example.org, *", "Entry 2"),
        (AUTH | {"cookie_secret": "short"}, "example.org", "under 32 characters"),
        (AUTH | {"client_id": ""}, "example.org", "lack client_id"),
        (None, "example.org", "no sign-in settings could be read"),
    ],
)
def test_a_half_made_set_up_serves_nobody(monkeypatch, auth, allowed, words):
    monkeypatch.setenv(admission.LIST_VARIABLE, allowed)
    text, app = shown(auth=auth)
    assert words in text
    assert not app.button


def test_the_start_up_check(tmp_path, monkeypatch):
    for host, public in (("0.0.0.0", None), ("", None), ("localhost", "playground.example.com")):
        with pytest.raises(InputError, match="serves nobody until sign-in"):
            server_flags(host, public)
    assert "--server.address=127.0.0.1" in server_flags("127.0.0.1", None)

    secrets = tmp_path / ".streamlit" / "secrets.toml"
    secrets.parent.mkdir()
    secrets.write_text("[auth\n")
    with pytest.raises(InputError, match="cannot be read"):
        server_flags("localhost", None)
    secrets.write_text("[auth]\n" + "".join(f'{k} = "{v}"\n' for k, v in AUTH.items()))
    monkeypatch.setenv(admission.LIST_VARIABLE, "example.org")
    assert "--server.allowedHosts=playground.example.com" in server_flags("0.0.0.0", None)


def test_the_commands_refuse_with_instructions():
    refused = agentkit("ui", "--no-browser", "--public-host", "playground.example.com")
    assert (refused.returncode, "[auth]" in refused.stderr) == (2, True)
    refused = agentkit("copy", "--author", "editor")
    assert (refused.returncode, "no e-mail address" in refused.stderr) == (2, True)
