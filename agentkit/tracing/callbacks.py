"""A run as LangChain's callbacks, in the order that its own agents fire them."""

from collections.abc import Callable
from uuid import UUID

from langchain_core.agents import AgentAction, AgentFinish
from langchain_core.callbacks import (
    BaseCallbackHandler,
    CallbackManager,
    CallbackManagerForLLMRun,
    CallbackManagerForToolRun,
)
from langchain_core.messages import AIMessage
from langchain_core.messages.ai import UsageMetadata
from langchain_core.outputs import ChatGeneration, LLMResult

from agentkit.agent.records import Run, Step
from agentkit.errors import AgentkitError, ToolError
from agentkit.models.calls import ModelCall
from agentkit.tools.base import ToolResult
from agentkit.tracing.tracer import Tracer, provider_and_model, run_name, run_results, run_settings


class CallbackTracer(Tracer):
    _model: CallbackManagerForLLMRun
    _tool: CallbackManagerForToolRun

    def __init__(
        self, run: Run, handler: BaseCallbackHandler, afterwards: Callable[[], None] = lambda: None
    ) -> None:
        super().__init__(run)
        self._afterwards = afterwards
        # Not `configure`, which would add a second LangSmith tracer from the environment.
        manager = CallbackManager([handler], [handler], metadata=run_settings(run))
        inputs = {**run.variables, "input": run.question}
        name = run_name(run)
        self._chain = manager.on_chain_start({"name": name}, inputs, UUID(run.id), name=name)

    def model_started(self, step: Step) -> None:
        self._model = self._start_call(self._chain.get_child(), step)

    def token(self, text: str) -> None:
        self._model.on_llm_new_token(text)

    def model_ended(self, step: Step, error: str | None) -> None:
        if error:
            self._model.on_llm_error(AgentkitError(error), response=self._result(step))
        else:
            self._model.on_llm_end(self._result(step))

    def action_chosen(self, step: Step) -> None:
        assert step.action
        self._chain.on_agent_action(AgentAction(step.action.tool, step.action.input, step.kept))

    def tool_started(self, step: Step) -> None:
        assert step.action
        name = step.action.tool
        manager = self._chain.get_child()
        self._tool = manager.on_tool_start({"name": name}, step.action.input, name=name)

    def tool_ended(self, step: Step, result: ToolResult) -> None:
        for call in step.nested:
            self._start_call(self._tool.get_child(), call).on_llm_end(self._result(call))
        if result.failed:
            self._tool.on_tool_error(ToolError(result.text))
        else:
            self._tool.on_tool_end(result.text)

    def run_ended(self, error: str | None) -> None:
        if error:
            self._chain.on_chain_error(AgentkitError(error))
        else:
            output = {"output": self.run.answer}
            self._chain.on_agent_finish(AgentFinish(output, self.run.steps[-1].completion))
            self._chain.on_chain_end(output | run_results(self.run))
        self._afterwards()

    def _start_call(self, manager: CallbackManager, call: ModelCall) -> CallbackManagerForLLMRun:
        provider, model = provider_and_model(self.run)
        manager.add_metadata({"ls_provider": provider, "ls_model_name": model}, inherit=False)
        settings = {"model": model, **self.run.preset.sampling.model_dump(exclude_none=True)}
        return manager.on_llm_start(
            {"name": model}, [call.prompt], name=model, invocation_params=settings
        )[0]

    def _result(self, call: ModelCall) -> LLMResult:
        read, written = call.usage.input_tokens, call.usage.output_tokens
        usage = UsageMetadata(input_tokens=read, output_tokens=written, total_tokens=read + written)
        model = {"model_name": provider_and_model(self.run)[1]}
        details = {
            "finish_reason": call.finish_reason,
            "stop": list(call.stop),
            "usage_estimated": call.usage.estimated,
            "tool_calls": [tool_call.model_dump() for tool_call in call.tool_calls],
        }
        message = AIMessage(call.completion, usage_metadata=usage, response_metadata=model)
        counts = {"prompt_tokens": read, "completion_tokens": written}
        return LLMResult(
            generations=[[ChatGeneration(message=message, generation_info=details)]],
            llm_output={**model, "token_usage": {**counts, "total_tokens": read + written}},
        )
