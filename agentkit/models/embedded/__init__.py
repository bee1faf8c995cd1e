"""The model that needs no key: fetched once, then served by llama.cpp on a loopback port."""

from agentkit.models.embedded.child import CONTEXT_TOKENS
from agentkit.models.embedded.preparation import download_size, prepare
from agentkit.models.embedded.progress import Progress
from agentkit.models.embedded.server import Endpoint, endpoint, stop, supports_tools
from agentkit.models.embedded.sources import is_ready, source

__all__ = [
    "CONTEXT_TOKENS",
    "Endpoint",
    "Progress",
    "download_size",
    "endpoint",
    "is_ready",
    "prepare",
    "source",
    "stop",
    "supports_tools",
]
