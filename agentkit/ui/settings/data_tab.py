"""Where runs are kept and where they are sent. The environment decides; this only tells."""

from agentkit import paths
from agentkit.store import location
from agentkit.tracing.dispatch import destinations
from agentkit.ui import panel
from agentkit.ui.settings.layout import card, row, section


def draw() -> None:
    section("Tracing", "Environment variables turn on LangSmith, OTLP or Weights & Biases.")
    places = destinations()
    panel.say(f"Runs are sent to {', '.join(places)}." if places else "Runs are traced nowhere.")
    section("Where data lives", "Each place is followed by the variable that moves it.")
    with card("places"):
        row("Runs, presets and experiments", _database(), location.URL_VARIABLE)
        row("Connections, saved keys and documents", str(paths.home()), "AGENTKIT_HOME")
        row("Downloaded models", str(paths.cache()), "AGENTKIT_CACHE")


def _database() -> str:
    if not (address := location.configured_url()):
        return str(location.local_file())
    from agentkit.store.engines import parse_url

    # A password can stand in the query too, so only the parts that name the place are shown.
    url = parse_url(address)
    place = url.create(url.get_backend_name(), host=url.host, port=url.port, database=url.database)
    return place.render_as_string()
