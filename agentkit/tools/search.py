"""What the search tools have in common."""

from collections.abc import Iterator
from contextlib import contextmanager

from agentkit.errors import ToolError
from agentkit.tools.base import ToolRequest

NO_RESULTS = "No results were found. Try other words."
SOCKET_GRACE_SECONDS = 1
"""A socket outlasts the tool's timeout by this much, so that every timeout reads the same."""


def query_of(request: ToolRequest, max_chars: int) -> str:
    if query := request.input.strip()[:max_chars]:
        return query
    raise ToolError("The search query is empty.")


def refusal(service: str, status: int, detail: object = "") -> ToolError:
    if status == 401:
        return ToolError(f"{service} did not accept the key. Check it on the Settings page.")
    reason = "has reached a rate limit or quota" if status == 429 else f"answered HTTP {status}"
    return ToolError(f"{service} {reason}. {detail or 'Try again later.'}")


@contextmanager
def explained(service: str) -> Iterator[None]:
    """The errors of `requests` quote the URL, which may hold a key, so none is passed on."""
    import requests

    try:
        yield
    except requests.HTTPError as error:
        raise refusal(service, error.response.status_code) from None
    except requests.JSONDecodeError:
        raise ToolError(f"{service} sent a reply that is not JSON. Try again later.") from None
    except requests.RequestException as error:
        raise ToolError(f"{service} could not be reached ({type(error).__name__}).") from None
