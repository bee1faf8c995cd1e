"""Every kind of finding, in words. A cause may name `{text}`, a label's field, or a detail."""

from typing import Literal, NamedTuple


class Kind(NamedTuple):
    level: Literal["format", "fault", "note"]
    """`format` is a fault in which the model broke the format."""
    title: str
    cause: str
    cure: str


_EXAMPLE = "Show one worked example in the prompt."
_TOLERANT = "Use the tolerant parser, or show one worked example in the prompt."
_CLIENT = "Use the client stop, which cuts the stream on this side and sends no stop string."

KINDS = {
    "invented-observation": Kind(
        "fault",
        "Invented result",
        "The model wrote the result of {tool} itself: {result}.",
        "Stop the model before the result. The client stop does so however the label is spelled.",
    ),
    "invented-question": Kind(
        "note",
        "Invented question",
        "The model went on to write a new question of its own.",
        "Add a line break and '{question}:' as a further stop string.",
    ),
    "action-and-final-answer": Kind(
        "format",
        "Action and answer at once",
        "The model asked for a tool and gave a final answer in the same reply.",
        "Ask for one or the other in each reply. The tolerant parser takes whichever is first.",
    ),
    "multiple-actions": Kind(
        "format",
        "Several actions",
        "The model asked for another action without waiting for the first result.",
        "Ask for one action in each reply. The tolerant parser runs only the first.",
    ),
    "missing-action": Kind(
        "format",
        "No action or answer",
        "The reply names no tool and gives no final answer.",
        _EXAMPLE,
    ),
    "missing-action-input": Kind(
        "format", "No input label", "The action is not followed by '{action_input}:'.", _EXAMPLE
    ),
    "action-none": Kind(
        "format",
        "Action with no tool",
        "The model wrote an action to say that it needs no tool.",
        "Say in the prompt that it may go straight to '{final_answer}:'.",
    ),
    "empty": Kind(
        "format",
        "Empty reply",
        "The model wrote nothing.",
        "Check that no stop string matches the start of a reply, and how the prompt ends.",
    ),
    "empty-answer": Kind("format", "Empty answer", "Nothing follows '{final_answer}:'.", _EXAMPLE),
    "markdown-keywords": Kind(
        "format",
        "Markdown in labels",
        "The label is dressed in Markdown: {text}.",
        "Ask for plain text, or use the tolerant parser.",
    ),
    "keyword-spelling": Kind(
        "format", "Label spelled differently", "The model wrote the label as {text}.", _TOLERANT
    ),
    "full-width-colon": Kind(
        "format", "Full-width colon", "The label {text} ends in a full-width colon.", _TOLERANT
    ),
    "non-english-keywords": Kind(
        "format",
        "Translated labels",
        "The model translated the label: {text}.",
        "Set the preset's labels to the translated ones, or ask for the labels as they are.",
    ),
    "code-fence": Kind(
        "format",
        "Code fence",
        "A code fence surrounds the step or its input.",
        "Ask for plain text, or use the tolerant parser, which removes the fence.",
    ),
    "tool-name": Kind(
        "format",
        "Tool name not exact",
        "The action holds more than the tool's exact name, or spells it differently: {text}.",
        _TOLERANT,
    ),
    "call-syntax": Kind(
        "format",
        "Written as a call",
        "The step is written as a call or as JSON: {text}.",
        _TOLERANT,
    ),
    "trailing-text": Kind(
        "note",
        "Text after the step",
        "The model wrote on after its action or answer.",
        "Use the tolerant parser, which leaves that text out.",
    ),
    "input-quoting": Kind(
        "note",
        "Quotes in the input",
        "The input has quotes that LangChain's parser would keep, or strip on one side: {text}.",
        "Use the tolerant parser, which removes only a pair around the whole input.",
    ),
    "multiline-input": Kind(
        "note",
        "Input of several lines",
        "The input runs over several lines, and the tool gets them all.",
        "If the tool takes one line, say so in its description.",
    ),
    "json-input": Kind(
        "note",
        "JSON input",
        "The input is a JSON object, which the tool gets as text.",
        "If the tool takes plain text, show an example in its description.",
    ),
    "keywords-in-content": Kind(
        "note",
        "Label mentioned in the text",
        "{text} is only mentioned here, but a parser that searches for it takes it for a label.",
        "Use the tolerant parser.",
    ),
    "think-block": Kind(
        "note",
        "Reasoning in the reply",
        "The reply holds the model's reasoning, where a draft can be mistaken for the action.",
        "Use the tolerant parser, which skips reasoning.",
    ),
    "stop-inside-think": Kind(
        "fault",
        "Stopped while reasoning",
        "The reply ended inside the reasoning, as it does when a stop string matches there.",
        "Use the client stop, which does not cut inside reasoning.",
    ),
    "partial-stop-leak": Kind(
        "fault", "Stop string leaked", "The reply ends in part of a stop string: {text}.", _CLIENT
    ),
    "stop-included": Kind(
        "fault",
        "Stop string included",
        "The reply ends in the stop string itself: {text}.",
        _CLIENT,
    ),
    "stop-ignored": Kind(
        "fault",
        "Stop ignored",
        "The server was sent the stop string {text} and went past it.",
        _CLIENT,
    ),
    "stop-refused": Kind(
        "note", "Stop refused", "The model refuses the stop parameter{sequel}.", _CLIENT
    ),
    "truncated": Kind(
        "fault",
        "Cut off",
        "The reply breaks off part-way, as it does at the token limit.",
        "Raise the token limit, or ask for shorter thoughts.",
    ),
    "misread": Kind(
        "fault",
        "Misread by LangChain",
        "LangChain's parser did not act on what the model meant, which was {meant}.",
        "Use the tolerant parser.",
    ),
    "unknown-tool": Kind(
        "format",
        "Unknown tool",
        "The model asked for {tool}, which is not among its tools ({tools}).",
        "List the tools' names in the format instructions, and show one in a worked example.",
    ),
    "loop": Kind(
        "fault",
        "Loop",
        "The model repeats step {number}, which has already had the same result.",
        "Make the tool's result or error say what to try next, or show an example that finishes.",
    ),
    "no-tool-answer": Kind(
        "note",
        "Answered without a tool",
        "The model answered without a result from any tool.",
        "If the answer needs checking, say in the prompt that a tool must be used first.",
    ),
    "imitated-format": Kind(
        "fault",
        "Tool result imitates the format",
        "The tool's result holds the label {text}, which the model may take for its own words.",
        "Treat the tool's source as untrusted: quote its text, or remove labels from it.",
    ),
    "step-limit": Kind(
        "fault",
        "Step limit",
        "The run reached its step limit of {number} with no final answer.",
        "Raise the limit if the steps make progress; if they repeat, fix the prompt.",
    ),
}

IN_CIRCLES = (
    "The model repeated the same lines until the token limit cut it off.",
    "A higher limit will not help. Show a worked example that ends, or raise the temperature.",
)
"""The cause and cure of a `truncated` reply that would never have ended."""

FORMAT_FAILURES = frozenset(name for name, kind in KINDS.items() if kind.level == "format")


def title(kind: str) -> str:
    # A run from a later release may hold a kind that this one lacks.
    return KINDS[kind].title if kind in KINDS else kind.replace("-", " ").capitalize()


def is_fault(kind: str) -> bool:
    """False for a mere note."""
    return kind not in KINDS or KINDS[kind].level != "note"
