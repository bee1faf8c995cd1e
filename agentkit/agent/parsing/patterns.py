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
_HTML = r"(?:b|strong|i|em|p|li|h[1-6])"
_PARTS = {
    "newline": _NEWLINE,
    "br": rf"{_NEWLINE}?(?:<br[ ]?/?>){{1,3}}{_NEWLINE}{{0,2}}",
    "html": rf"(?:<{_HTML}>){{0,2}}+",
    "decor": r"""(?:[^\w\n"'“‘:：<{]|_){0,40}+""",
    "latex": r"(?:(?<=\\)(?:text(?:bf|it|tt)?|mathbf|emph|(?:sub)?section\*?)\{)?",
    "number": r"(?:[ _]?\#?\d{1,3}(?:\.\d{1,2})?|\[\d{1,3}\])?",
    "lead": r"""
        (?: step[ ]?\d{1,3}(?::|[ ]?[-–—.])? | user: | system:
          | expected | simulated | assumed | hypothetical | final )[ *]{1,5}
    """,
    "colon": rf"(?:</{_HTML}>|\}}|[*_`]{{0,3}})[ \t\xa0\u202f]{{0,3}}[:：]",
    "figure": r"""(?:[-−$€£]?\d|["'“])""",
}
_BARE = r"""
    (?=(?P<bare>{newline}[(*]{{0,2}}
      (?: (?P<sure>
              (?P<label>{result})[ ](?:{figure}|(?:is|was)[ ]{figure}|shows[ ]|(?-i:[A-Z][a-z]))
            | (?-i:(?=[A-Z]))(?:the[ ])?(?:{named})(?:[ ]tool)?[ ](?:{reports})[ :] )
        | (?P<arrow>[-=]{{1,2}}>|[=≈→⇒])[ ]?{figure}
        | (?P<arrow2>=>|⇒)[ ][^\r\n:：<|*\[✿◁]{{0,24}}+[^:：<|*\[✿◁]
        | (?P<speaker>(?:{speakers}):)
        | (?-i:(?=[A-Z]))
          (?: (?:the[ ])?(?:{reporters})(?:[ ]tool)?[ ](?:{reports})[ :]
            | (?:the[ ])?(?:search[ ])?(?:result|output|answer)s?[ ](?:is|was|are|shows?)[ ]
            | (?:this|that|it|which)[ ](?:returns|returned|gives|equals|yields)[ ]
            | (?:result|output)[ ](?:=[ ])?{figure} )
        | -?\d[\d,.]{{0,40}}[ ]?{newline}{{1,2}}(?:{conclusions}) ) ))
"""
_LABEL = r"""
    (?P<token_line>(?:\A|{newline})[ \t]{{0,40}})?(?P<token>(?-i:{tokens}))
  | (?:\A|{newline}|{br}|(?<=think[>\]▷])|(?<=thinking>)|(?<=\|>))
    {html}{decor}(?:\d{{1,3}}[.)]{decor})?{latex}
      (?: (?P<blob>\{{\s{{0,40}}"(?:action|tool|name|thought)"[ ]?:)
        | (?P<call>(?:{tools})[(\[])
        | (?:{lead}(?={result}))?(?P<word>{words}){number}(?P<input>[ ]input{number})?
          (?: (?P<cell>[*_]{{0,3}}[ ]{{0,20}}\|)
            | (?P<loose>[\]】=—]|(?:\*\*|__)[ ]|</h[1-6]>|(?:[*_]{{0,3}}|\}})[ ]{{0,3}}(?=[\r\n])
                      |[ ](?:[-–—=→]|[-=]>)[ ])
            | (?:[ ]?\([^()\n:：<]{{0,40}}\)|[ ](?:from|of)[ ][\w ]{{1,40}})?{colon} ) )
  | (?:,\s{{0,40}}|(?P<key_line>{newline})(?:```json\s{{1,2}})?[ \t]{{0,40}}(?:\{{\s{{0,40}})?)
      ["'](?P<key>{results})["'][ ]?:
  | [ ](?:(?:[|→]|[-=]>)[ ]|[(\[])(?P<apart>{result})(?:{colon}|(?P<cell2>[ ]\|))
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
        conclusions=_any_of((labels["thought"], labels["final_answer"])),
        tools=_any_of((*tool_names, "Finish")),
        named=_any_of((*tool_names, "tool")),
        speakers=_any_of((*tool_names, "Calculator")),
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
