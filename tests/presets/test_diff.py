from itertools import pairwise

import pytest

from agentkit.presets import diff
from agentkit.presets.schema import Preset
from tests.presets import any_text


def marked(pieces):
    forms = {"same": "{}", "removed": "[-{}]", "added": "[+{}]"}
    return "".join(forms[piece.kind].format(piece.text) for piece in pieces)


def test_changes_are_named_by_field_and_marked_by_word():
    before = Preset(prefix="Talk like a pirate.\nBe brief.", tools=[{"use": "calculator"}])
    after = before.changed(
        {
            "prefix": "Talk like a captain.\nBe brief. ",
            "sampling": {"temperature": 0.5},
            "tools": [{"use": "length", "name": "Count", "description": "Counts."}, *before.tools],
        }
    )
    assert {change.field: marked(change.pieces) for change in diff.compare(before, after)} == {
        "prefix": "Talk like a [-pirate][+captain].\nBe brief.[+ ]",
        "tools": '["[+Count", "]Calculator"]',
        "sampling.temperature": "0.[-0][+5]",
        "tools.Count.use": "[+length]",
        "tools.Count.description": "[+Counts.]",
    }


def test_pieces_join_into_both_sides():
    for before, after in pairwise(any_text.presets(200)):
        assert diff.compare(before, before) == []
        for change in diff.compare(before, after):
            for side, left_out in ((change.before, "added"), (change.after, "removed")):
                assert "".join(p.text for p in change.pieces if p.kind != left_out) == (side or "")


@pytest.mark.timeout(30)
def test_long_texts_stay_quick_and_small_edits_stay_small():
    text = "".join(f"Sentence {n} of many. " for n in range(8000))
    pieces = diff.words(text, text.replace(" 4000 ", " four ").replace(" 4900 ", " five "))
    assert [p.text for p in pieces if p.kind != "same"] == ["4000", "four", "4900", "five"]
    assert diff.words("a b " * 50_000, "b c " * 50_000)
