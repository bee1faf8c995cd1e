import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

import agentkit
from agentkit.api.runs import facts
from agentkit.errors import InputError
from agentkit.markup.run_difference import difference_html, parting
from agentkit.markup.run_json import NotedRun
from agentkit.markup.timeline import timeline
from agentkit.models.calls import Usage
from agentkit.store import prices, runs
from tests.runs.samples import HOSTILE, entry, hostile_entry, store


def test_markdown_keeps_every_text_as_text():
    text = agentkit.export_runs(store(hostile_entry(), entry()), "markdown")
    tokens = MarkdownIt("commonmark").parse(text)
    inline = [child for token in tokens for child in token.children or ()]
    assert not {token.type for token in [*tokens, *inline]} & {"html_block", "html_inline", "image"}
    assert not [t for t in inline if t.type == "text" and re.search("alert|Heading", t.content)]
    as_read = HOSTILE.replace("\r", "\n").replace("\x00", "\ufffd") + "\n"
    assert [token.content for token in tokens if token.type == "fence"].count(as_read) >= 6


def test_a_page_has_no_script_and_names_nothing_outside():
    found = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.update([tag], dict(attributes))
    page = agentkit.export_runs(store(hostile_entry(), entry()), "html")
    parser.feed(page)
    assert not found & {"script", "img", "link", "a", "iframe", "button", "src", "href"}
    assert "url(" not in page and "@import" not in page
    assert "&lt;script&gt;" in page and "The first difference is in the preset" in page


def test_a_page_holds_four_runs():
    with pytest.raises(InputError, match="at most 4"):
        agentkit.export_runs(store(*(entry() for _ in range(5))), "html")


@pytest.mark.parametrize("part", ["prompt", "completion", "observation"])
def test_the_first_difference_is_found_to_the_character(part):
    one, other = NotedRun(**entry()), NotedRun(**entry())
    assert parting(one, other).sentence.startswith("No difference")
    text = getattr(other.steps[0], part)
    setattr(other.steps[0], part, text + " ")
    other.steps[1].prompt = "Later differences follow from the first."
    first = parting(one, other).first
    assert (first.part, first.step, first.offset) == (part, 0, len(text))
    assert 'data-tag="differs"><i class="ak-space">' in difference_html(one, other)


def test_presets_lengths_and_endings_differ_too():
    one = NotedRun(**entry())
    warmer = one.model_copy(update={"preset": one.preset.changed({"sampling": {"temperature": 1}})})
    assert "preset: sampling.temperature. The steps are the same" in parting(one, warmer).sentence
    shorter = one.model_copy(update={"steps": one.steps[:1]})
    assert "step 2, which only one" in parting(one, shorter).sentence
    assert parting(one, one.model_copy(update={"outcome": "cancelled"})).first.part == "ending"


def test_the_timeline_lays_calls_end_to_end():
    run = NotedRun(**entry(seconds=10))
    run.steps[0].seconds, run.steps[0].first_token_seconds = 4, 1
    run.steps[0].tool_result.seconds, run.steps[1].inherited = 5, True
    drawn = timeline(run)
    bars = re.findall(r'ak-bar-(\w+)" style="width:(\d+)', drawn)
    assert bars == [("wait", "10"), ("model", "30"), ("tool", "50"), ("rest", "10")]
    assert "from the parent run" in drawn


@pytest.mark.parametrize(
    ("price", "shown"), [(None, "unknown"), (0, "$0"), (1e-6, "<$0.0001"), (500, "~$0.5000")]
)
def test_only_a_known_price_gives_zero(price, shown):
    [run_id] = store(entry(steps=entry()["steps"][:1]))
    run = runs.get(run_id)
    run.steps[0].usage = Usage(input_tokens=1000, estimated=True)
    runs.save(run)
    prices.set_price(run.preset.model, None if price is None else prices.Price(price, price))
    assert facts(runs.summary(run_id))["Cost"] == shown
