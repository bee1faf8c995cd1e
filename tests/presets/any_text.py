"""Seeded presets made of the text that formats tend to lose."""

import random

from agentkit.presets.schema import Preset

BITS = [
    *" \t\n\n\n\r\0\x1b\x7f\x85\xa0\u2028\u2029\ufeff\ufffe\uffff'\"\\#&*!|>%@`-?:,[]{}~é🦜",
    *["\r\n", "  ", ": ", "- ", " #", "---", "...", "<<", "null", "no", "007", "1.10", "word"],
]


def text(rng, least=0):
    bits = rng.choice([BITS, ["word", "\n", " ", "#", "---", "..."]])
    return "".join(rng.choices(bits, k=rng.randint(least, rng.choice([1, 3, 25]))))


def presets(count, seed=0):
    rng = random.Random(seed)
    for _ in range(count):
        table = {text(rng): text(rng) for _ in range(rng.randrange(3))}
        description = rng.choice([None, text(rng)])
        tool = {"use": "canned", "name": text(rng, 1), "description": description, "table": table}
        fields = ("name", "about", "prefix", "format_instructions", "suffix", "tool_line")
        yield Preset(
            **{field: text(rng) for field in fields},
            tools=[tool] * rng.randrange(3),
            stop=[text(rng, 1)],
            observation_stop=rng.choice([None, [], [text(rng, 1)]]),
            stop_mode=rng.choice(["off", "client"]),
            labels={"thought": text(rng, 1)},
            sampling={"temperature": rng.choice([None, 0, 1e-7, 0.7]), "seed": -(2**40)},
            questions=[text(rng)],
            variables={text(rng, 1): text(rng)},
        )
