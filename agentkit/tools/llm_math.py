"""The `llm-math` tool: the run's model turns a question into an expression for the calculator."""

from agentkit.errors import ToolError
from agentkit.tools.base import ToolRequest
from agentkit.tools.calculator import calculate

STOP = ("\nQuestion:",)
_CUE = "Expression:"
_EXAMPLES = """\
Rewrite each question as one arithmetic expression for a calculator. \
Write only the expression, on one line, and do not work it out.

Question: What is 4821 times 36?
Expression: 4821 * 36

Question: 17 raised to the power 0.5
Expression: 17 ** 0.5

Question: A box holds 12 eggs. How many eggs are left of 7 boxes after 5 break?
Expression: 12 * 7 - 5

Question: (90 - 14) / 8
Expression: (90 - 14) / 8

Question: What is the square root of 30 percent of 250?
Expression: sqrt(30 / 100 * 250)

"""


def run(request: ToolRequest) -> str:
    if not (question := " ".join(request.input.split())):
        raise ToolError("The question is empty.")
    prompt = f"{_EXAMPLES}Question: {question}\n{_CUE}"
    completion = request.context.ask_model(prompt, STOP, request.context.cancellation)
    expression = _expression(completion)
    try:
        return calculate(expression)
    except ToolError as error:
        raise ToolError(f'The question became "{expression[:200]}". {error}') from None


def _expression(completion: str) -> str:
    """A chat model may repeat the cue, add a code fence, or guess the result after an `=`."""
    text = completion.rpartition("</think>")[2].strip().partition(STOP[0])[0]
    lines = (line.strip() for line in text.split(_CUE, 1)[-1].splitlines())
    first = next((line for line in lines if line and not line.startswith("```")), "")
    return first.partition("=")[0].strip()
