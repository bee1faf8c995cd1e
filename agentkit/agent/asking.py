"""One model call under a stop mode: what is sent as `stop`, and what is cut on this side."""

import time
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from agentkit.agent.stopping import StopScanner
from agentkit.errors import ModelError
from agentkit.models.calls import (
    Model,
    ModelCall,
    Notice,
    Request,
    Sending,
    Token,
    Usage,
    estimate_tokens,
)
from agentkit.models.refusals import MANY_STOPS, RefusedError
from agentkit.presets.schema import Labels, Preset, StopMode

OPENAI_MOST_STOPS = 4


@dataclass(frozen=True, slots=True)
class Stops:
    further: tuple[str, ...]
    observation: tuple[str, ...] = ()
    mode: StopMode = "off"
    labels: Labels | None = None
    tool_names: tuple[str, ...] = ()
    adapt: bool = True
    """False reproduces production: `stop` is the server's business, and a refusal is the end."""

    @classmethod
    def of(cls, preset: Preset) -> "Stops":
        if preset.dialect == "native":
            return cls(preset.stop, mode=preset.stop_mode)
        return cls(
            preset.stop,
            preset.observation_stops,
            preset.stop_mode,
            preset.labels,
            preset.tool_names,
            adapt=preset.parser == "tolerant",
        )

    def mode_for(self, call: ModelCall) -> StopMode:
        return "client" if self.mode == "server" and call.stop_refused and self.adapt else self.mode

    def scanner(self, mode: StopMode) -> StopScanner | None:
        if mode == "client":
            return StopScanner(self.further, self.labels, self.tool_names)
        return StopScanner(self.further) if self.further and self.adapt else None


def ask(model: Model, call: ModelCall, stops: Stops, request: Request) -> Generator[Token | Notice]:
    """Fills `call` in, whether it ends well or not."""
    wanted = {"server": (*stops.observation, *stops.further), "off": stops.further, "client": ()}
    asked_for = tuple(dict.fromkeys(wanted[stops.mode]))
    while True:
        refused = model.refusals.settings if stops.adapt else frozenset()
        call.stop_refused = bool(asked_for) and "stop" in refused
        call.stop = () if call.stop_refused else asked_for
        if MANY_STOPS in refused:
            call.stop = call.stop[:OPENAI_MOST_STOPS]
        try:
            yield from _receive(model, call, stops, request, unsent=call.stop != asked_for)
            return
        except RefusedError as refusal:
            if refusal.kind != "stop-refused" or refusal.setting in refused or not call.stop:
                raise
            model.refusals.add(refusal.setting)
            if not stops.adapt:
                call.stop_refused = refusal.setting == "stop"
                advice = "LangChain would raise here. Use the stop mode client to go on."
                raise ModelError(refusal.kind, f"{refusal} {advice}") from None
            call.notes.append(f"{refusal} The stop strings are applied on this side instead.")
            yield Notice(call.notes[-1])


def ask_plainly(model: Model, call: ModelCall, stops: Sequence[str], request: Request) -> str:
    """For a call that is no step of an agent, such as a tool's or a judge's."""
    for _ in ask(model, call, Stops(tuple(stops)), request):
        pass
    return call.completion[: call.cut_at]


def _receive(
    model: Model, call: ModelCall, stops: Stops, request: Request, unsent: bool
) -> Generator[Token | Notice]:
    mode = stops.mode_for(call)
    scanner = stops.scanner(mode)
    # A server that was given every stop string is heard out, so that its habits show.
    may_close = unsent or mode == "client"
    request = replace(request, stop=call.stop, stream=request.stream or may_close)
    started: float | None = None
    sent = 0.0
    text: list[str] = []
    reasoning: list[str] = []
    try:
        with closing(model.generate(call, request)) as pieces:
            for piece in pieces:
                if isinstance(piece, Sending):
                    sent = time.monotonic()
                    started = started or sent
                    continue
                if isinstance(piece, Token):
                    if call.first_token_seconds is None:
                        call.first_token_seconds = time.monotonic() - sent
                    (reasoning if piece.reasoning else text).append(piece.text)
                    if scanner and call.cut_at is None and not piece.reasoning:
                        call.cut_at = scanner.feed(piece.text)
                yield piece
                if may_close and call.cut_at is not None:
                    return
                if time.monotonic() > request.deadline:
                    raise ModelError("timeout", "The model was still writing when time ran out.")
    finally:
        call.seconds += time.monotonic() - started if started else 0
        call.completion, call.reasoning = "".join(text), "".join(reasoning)
        if (text or reasoning or call.finish_reason) and call.usage == Usage():
            arguments = "".join(tool_call.arguments for tool_call in call.tool_calls)
            call.usage = Usage(
                input_tokens=estimate_tokens(call.prompt),
                output_tokens=estimate_tokens(call.completion + call.reasoning + arguments),
                estimated=True,
            )
