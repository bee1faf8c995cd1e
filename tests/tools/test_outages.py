"""In an experiment, a service that is down says nothing about the prompt."""

import pytest

from agentkit.api import experiments
from agentkit.experiments.plan import Plan, cross
from agentkit.tools.documents.library import add_documents
from tests.support.agents import preset
from tests.support.document_services import OpenAIEmbeddings
from tests.support.model_server import in_turn


@pytest.mark.parametrize(("query", "outages"), [("owls", 1), ("owls " * 100, 1), ("", 0)])
def test_an_outage_of_the_embeddings_is_no_wrong_answer(server, tmp_path, query, outages):
    service = OpenAIEmbeddings()
    chat = server.respond
    server.respond = lambda sent: (service.respond if "embeddings" in sent.route else chat)(sent)
    add_documents("notes", [("a.txt", b"Owls hunt.")], embeddings="openai")
    service.script.append(({}, 503, {"x-should-retry": "false"}))
    server.script = in_turn(f'Action: Documents\nAction Input: "{query}"', "Final Answer: no")
    (tmp_path / "rows.csv").write_text("question,expected\nWho hunts?,owls\n")
    plan = Plan(variants=cross([preset(tools=[{"use": "documents", "collection": "notes"}])]))
    with service:
        (variant,) = experiments.run(plan, experiments.load_dataset("rows.csv")).variants
    assert (variant.outages, variant.graded) == (outages, 1 - outages)
