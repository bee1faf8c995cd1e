"""The `tavily` tool: web search through Tavily."""

import os

from tavily import TavilyClient, errors

from agentkit.errors import ToolError
from agentkit.tools import search
from agentkit.tools.base import ToolRequest

_LONGEST_QUERY = 400


def run(request: ToolRequest) -> str:
    query = search.query_of(request, _LONGEST_QUERY)
    url = os.environ.get("AGENTKIT_TAVILY_URL", "").rstrip("/") or None
    timeout = request.spec.timeout + search.SOCKET_GRACE_SECONDS
    try:
        with search.explained("Tavily"), TavilyClient(request.key, api_base_url=url) as client:
            found = client.search(query, max_results=request.spec.results, timeout=timeout)
    except errors.InvalidAPIKeyError:
        raise search.refusal("Tavily", 401) from None
    except errors.UsageLimitExceededError as error:
        raise search.refusal("Tavily", 429, error) from None
    except (errors.BadRequestError, errors.ForbiddenError, errors.TimeoutError) as error:
        raise ToolError(f"Tavily could not search. {error}") from None
    hits = (
        "\n".join(filter(None, map(hit.get, ("title", "content", "url"))))
        for hit in found["results"][: request.spec.results]
    )
    return "\n\n".join(hits) or search.NO_RESULTS
