"""The regular expression for all that looks like a label.

A match has a bounded length and is settled by its last character, so a stream and a whole text
give the same marks. A `bare` match only looks ahead, so a label may follow it at the same place.
"""

import re
from collections.abc import Iterable, Mapping
from itertools import chain

from agentkit.agent.parsing import vocabulary

LONGEST_DRESSING = 280
"""How much longer than its word a match can be."""

_NEWLINE = r"(?:\r\n?+|[\n\x85\u2028\u2029])"
HTML_TAGS = r"(?:b|strong|i|em|p|li|h[1-6])"
_PARTS = {
    "newline": _NEWLINE,
    "br": rf"{_NEWLINE}?(?:<br[ ]?/?>){{1,3}}{_NEWLINE}{{0,2}}",
    "html": rf"(?:<{HTML_TAGS}>|<!--|&nbsp;){{0,2}}+",
    "decor": r"""(?:[^\w\n"'“‘:：<{]|_){0,40}+""",
    "latex": r"(?:(?<=\\)(?:text(?:bf|it|tt)?|mathbf|emph|(?:sub)?section\*?)\{)?",
    "number": r"(?:[ _]?\#?\d{1,3}(?:\.\d{1,2})?|\[\d{1,3}\])?",
    "lead": r"""
        (?: step[ ]?\d{1,3}(?::|[ ]?[-–—.])? | user: | system: | assistant: | [a-z]\)
          | \d\ufe0f\u20e3
          | expected | simulated | assumed | hypothetical | final | mock | example | actual
        )[ *]{1,5}
    """,
    "colon": rf"(?:</{HTML_TAGS}>|\}}|[*_`]{{0,3}})[ \t\xa0\u202f]{{0,3}}[:：]",
    "capital": r"(?-i:(?=[A-Z]))",
    "outcome": r"(?:search[ ]|tool[ ])?(?:result|output|answer|observation)s?",
    # Text in which no other mark can lie.
    "plain": r"[^\r\n\x85\u2028\u2029:：<|*\[✿◁]",
    "figure": r"""(?:[-−$€£]?\d|["'“])""",
}
_BARE = r"""
    (?!(?<=\r)\n)(?=(?P<bare>{newline}[(*]{{0,2}}
      (?: (?P<sure>
              (?P<label>{result}[.;]?)[ ]
                (?: (?:is[ ]|was[ ])?{figure} | shows[ ] | (?-i:[A-Z][a-z])
                  | [a-z]{plain}{{0,160}}+{concludes} )
            | {capital}(?:the[ ])?(?:{named})(?:[ ]tool)?[ ](?:{reports})[ :] )
        | (?P<arrow>[-=]{{1,2}}>|[=≈→⇒]|out\[\d{{1,3}}\]:)[ ]?{figure}
        | (?P<arrow2>=>|⇒)[ ]{plain}{{0,24}}+(?:{plain}|[\r\n])
        | {capital}
          (?: (?P<speaker>(?:{speakers}):)
            | (?:here[ ](?:is|are)[ ]the|simulated|assumed|hypothetical|mock|expected)[ ]{outcome}:
            | after[ ](?:searching|calculating|running[ ]the[ ]tool),
            | (?:result|output|I[ ]got|I[ ]get)[ ](?:=[ ])?{figure}
            # Any prose may begin so: it takes a figure, or the next label right below.
            | (?:(?:let's[ ]|I[ ]will[ ]|I'll[ ])?(?:assum(?:e|ing)|suppose)[ ](?:that[ ])?)?
              (?:the[ ])?
              (?: (?:{named}|{reporters}|this|that|it|which)(?:[ ]tool)?[ ](?:{reports})
                | {outcome}[ ](?:is|was|are|shows?) )
              (?::|[ ](?:{figure}|{plain}{{1,160}}+{concludes})) )
        | -?\d[\d,.]{{0,40}}[ ]?{concludes} ) ))
"""
_LABEL = r"""
    (?P<token_line>(?:\A|{newline})[ \t]{{0,40}})?(?P<token>(?-i:{tokens}))
  | (?:\A|{newline}|{br}|(?<=think[>\]▷])|(?<=thinking>)|(?<=\|>))
    {html}{decor}(?:\d{{1,3}}[.)]{decor})?{latex}
      (?: (?P<blob>\{{\s{{0,40}}"(?:action|tool|name|thought)"[ ]?:)
        | (?P<call>(?:{tools})[(\[])
        | (?:{lead}(?={result}))?(?P<word>{words}){number}(?P<input>[ ]input{number})?
          (?: (?P<loose>[\]】=—]|(?:\*\*|__)[ ]|</h[1-6]>|(?:[*_]{{0,3}}|\}})[ ]{{0,3}}(?=[\r\n])
                      |[ ][-=]{{2,20}}(?=[\r\n])|[ ](?:[-–—=→]|[-=]>)[ ])
            | (?P<cell>[*_]{{0,3}}[ ]{{0,20}}\|)
            | (?:[ ]?\([^()\n:：<]{{0,40}}\)|[ ](?:from|of)[ ][\w ]{{1,40}})?{colon} ) )
  | (?:,\s{{0,40}}|(?P<key_line>{newline})(?:```json\s{{1,2}})?[ \t]{{0,40}}(?:\{{\s{{0,40}})?)
      ["'](?P<key>{results})["'][ ]?:
  | (?:[ ](?:[|→]|[-=]>)[ ]|[ ][(\[]|[,;][ ]?)(?P<apart>{result})(?:{colon}|(?P<cell2>[ ]\|))
  | (?:[ \t]|\\n|(?<=[.!?。\d)]))\*{{0,3}}+(?P<inline>{own}){number}(?P<input2>[ ]input)?{colon}
  | (?P<tag_line>(?:\A|{newline})[ \t]{{0,40}})?
      <\|?(?P<closing>/)?(?P<tag>{tags})(?:[ ]\w{{1,20}}=[^<>\n:：]{{0,80}})?\|?>
"""
# Nothing begins inside a word, and saying so spares most of the search.
_MARK = rf"(?!(?<=[a-z])[a-z])(?:{_BARE}|{_LABEL})"


def mark_pattern(
    words: Mapping[str, str], labels: Mapping[str, str], tool_names: tuple[str, ...]
) -> re.Pattern[str]:
    """`words` gives the role of every spelling, and `labels` the preset's own for each role."""
    pattern = _MARK.format(
        **_PARTS,
        tokens="|".join(map(re.escape, chain(*vocabulary.TOKENS.values()))),
        words=_any_of(words),
        tags=_any_of((*words, *vocabulary.REASONING_TAGS)),
        results=_any_of(word for word, role in words.items() if role == "observation"),
        result=_any_of([labels["observation"]]),
        own=_any_of((*labels.values(), "input", "result", "output")),
        concludes=rf"{_NEWLINE}{{1,2}}(?:{_any_of((labels['thought'], labels['final_answer']))})",
        tools=_any_of((*tool_names, "Finish")),
        named=_any_of((*tool_names, "tool")),
        speakers=_any_of((*tool_names, *vocabulary.SPEAKERS)),
        reporters=_any_of(vocabulary.REPORTERS),
        reports=_any_of(vocabulary.REPORTS),
    )
    return re.compile(pattern, re.VERBOSE | re.IGNORECASE)


def _any_of(words: Iterable[str]) -> str:
    """One branch for each first letter, since `re` tries every branch in turn."""
    endings: dict[str, list[str]] = {}
    for word in sorted({word.lower() for word in words if word}, key=lambda w: (-len(w), w)):
        endings.setdefault(word[0], []).append(re.escape(word[1:]).replace(r"\ ", r"[ _-]?"))
    return "|".join(f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in endings.items())
