"""From a model's name to something that can be asked."""

from agentkit.errors import InputError
from agentkit.models.calls import Model
from agentkit.models.connections import OPENAI_URL, all_connections
from agentkit.models.keys import Keyring
from agentkit.presets.schema import Sampling

EMBEDDED = "embedded"


def open_model(name: str, keyring: Keyring, sampling: Sampling | None = None) -> Model:
    """Checks all that can be checked with no request. There is no default remote model."""
    if name == EMBEDDED:
        from agentkit.models.local import EmbeddedModel

        return EmbeddedModel()
    source, _, model = name.partition(":")
    connections = all_connections()
    if not source or not model.strip():
        raise InputError(
            f"{name!r} does not say which model to use. Write embedded, or SOURCE:NAME, where "
            f"SOURCE is a connection ({', '.join(connections)}) or a LangChain provider."
        )
    if source not in connections:
        from agentkit.models.providers import ProviderModel

        return ProviderModel(source, model, sampling or Sampling())
    from agentkit.models.compatible import CompatibleModel

    connection = connections[source]
    key = connection.key(keyring)
    if key is None and connection.base_url == OPENAI_URL:
        raise InputError(
            f"{name} needs a key. Set OPENAI_API_KEY (a .env file will do), enter it in "
            "Settings, or use the model embedded, which needs none."
        )
    return CompatibleModel(connection, model, key)


def is_completion_model(name: str) -> bool:
    connection = all_connections().get(name.partition(":")[0])
    return name == EMBEDDED or (connection is not None and connection.kind == "completion")
