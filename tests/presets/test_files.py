import random
from contextlib import suppress

import pytest
import yaml

from agentkit.errors import InputError
from agentkit.presets import files, plain_yaml
from agentkit.presets.schema import Preset
from tests.presets import any_text

LAUGHS = "a: &a [x, x]\n" + "".join(
    f"{b}: &{b} [{', '.join([f'*{a}'] * 9)}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)
)


def test_every_byte_survives():
    presets = list(any_text.presets(400))
    written = files.dumps(presets).encode()
    assert files.loads(written) == presets
    assert files.loads(b"\xef\xbb\xbf" + written.replace(b"\n", b"\r\n")) == presets
    assert [Preset.from_data(data) for data in yaml.load_all(written, yaml.CSafeLoader)] == presets


def test_stock_text_is_written_out_line_by_line():
    written = files.dumps([Preset()])
    assert "suffix: |-\n  Begin!\n\n  Question: {input}\n" in written


def test_a_file_gives_its_name_to_a_preset_without_one(tmp_path):
    file = tmp_path / "captain.yaml"
    file.write_text("---\nprefix: Ahoy\n---\n")
    assert files.load_file(file) == Preset(name="captain", prefix="Ahoy")
    file.write_text("- name: a\n- name: b\n")
    with pytest.raises(InputError, match="holds 2 presets"):
        files.load_file(file)
    with pytest.raises(InputError, match="cannot be read"):
        files.load_file(tmp_path)


def test_what_people_type_stays_text_where_text_is_expected():
    [preset] = files.loads("""
        name: 1.10
        prefix: null
        suffix:
        stop:
        stop_mode: off
        max_steps: 010
        handle_parsing_errors: yes
        sampling: {temperature: null, top_p: .5, reasoning_effort: none}
        questions: [12:30, ~]
        tools:
          - &first {use: canned, table: {007: no, 2024-01-02: 1e3, null: null, 7: 0x1F}}
          - {<<: *first, name: Second}
    """)
    assert (preset.name, preset.prefix, preset.suffix, preset.stop) == ("1.10", "null", "", ())
    assert (preset.stop_mode, preset.max_steps, preset.handle_parsing_errors) == ("off", 10, True)
    assert (preset.sampling.temperature, preset.sampling.top_p) == (None, 0.5)
    assert preset.questions == ("12:30", "~")
    table = {"007": "no", "2024-01-02": "1e3", "null": "null", "7": "0x1F"}
    assert [tool.table for tool in preset.tools] == [table, table]


REFUSED = {
    "a second time": "prefix: a\nprefix: b",
    "unknown key": "sampling: {base_url: x}",
    "Upgrade": "format: 2\nnovelty: 1",
    "aliases written out": LAUGHS,
    "20 MB, with": f"a: &a {'x' * 10**6}\nb: [{'*a, ' * 30}]",
    "100,000 values": f"questions: [{'a,' * 200_000}]",
    "20 levels": "[" * 30,
    "nesting": "[" * 100_000,
    "limit of 20 MB": "#" * (plain_yaml.MAX_BYTES + 1),
    "10,000 documents": "---\n" * 20_000,
    "no anchor": "a: &a [*a]",
    "YAML tag": "prefix: !!python/name:os.getcwd",
    "line 2, column": "name: a\nsuffix: Question: {input}",
    "not UTF-8": "name: a".encode("utf-16"),
    "control character": "name: \0",
    "is empty": "# Nothing\n",
    "keys with values": "Just words",
}


@pytest.mark.timeout(30)
@pytest.mark.parametrize("message", REFUSED)
def test_refusals(message):
    with pytest.raises(InputError, match=message):
        files.loads(REFUSED[message])


def test_a_mangled_file_loads_or_is_refused():
    rng = random.Random(1)
    whole = files.dumps(any_text.presets(1))
    for _ in range(1000):
        at = rng.randrange(len(whole))
        with suppress(InputError):
            assert files.loads(whole[:at] + any_text.text(rng) + whole[at + rng.randrange(9) :])
