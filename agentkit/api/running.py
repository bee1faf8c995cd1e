"""Running agents from a program. Every run is stored, and traced where that is set up."""

import threading
from collections.abc import Generator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from agentkit.agent.checking import check_inventions
from agentkit.agent.events import Event
from agentkit.agent.forks import Fork
from agentkit.agent.records import Editable, Run
from agentkit.agent.setup import build_agent
from agentkit.api.comparison import Comparison, run_events
from agentkit.api.presets import PresetLike, load_preset
from agentkit.cancellation import Cancellation
from agentkit.errors import InputError
from agentkit.models.keys import Keyring
from agentkit.presets.schema import StopMode
from agentkit.store import runs

if TYPE_CHECKING:
    from langchain_core.callbacks import BaseCallbackHandler


def stream(
    preset: PresetLike,
    question: str,
    variables: Mapping[str, str] | None = None,
    *,
    callbacks: Sequence["BaseCallbackHandler"] = (),
    **changes: Any,
) -> Generator[Event]:
    """A run's events as they happen. Closing the generator ends the request."""
    agent = build_agent(load_preset(preset, **changes))
    return run_events(agent, question, variables or {}, Cancellation(), callbacks=callbacks)


def run(
    preset: PresetLike,
    question: str,
    variables: Mapping[str, str] | None = None,
    *,
    callbacks: Sequence["BaseCallbackHandler"] = (),
    **changes: Any,
) -> Run:
    """`changes` are keys of the preset, such as `model` or `stop_mode`."""
    variant = load_preset(preset, **changes)
    return _finish(Comparison([variant], question, variables, callbacks=callbacks))[0]


def compare(
    preset: PresetLike | Sequence[PresetLike],
    question: str,
    variables: Mapping[str, str] | None = None,
    *,
    stop_modes: Sequence[StopMode] = ("server", "off"),
    callbacks: Sequence["BaseCallbackHandler"] = (),
    allow_side_effects: bool = False,
    **changes: Any,
) -> list[Run]:
    """Runs one preset in each of `stop_modes`, or a list of presets as they are, all at once."""
    if isinstance(preset, Sequence) and not isinstance(preset, str):
        variants = [load_preset(each, **changes) for each in preset]
    elif "stop_mode" in changes:
        raise InputError('compare got stop_mode. Give stop_modes, such as ["server", "off"].')
    else:
        variants = [load_preset(preset, **changes, stop_mode=mode) for mode in stop_modes]
    return _finish(
        Comparison(
            variants,
            question,
            variables,
            callbacks=callbacks,
            allow_side_effects=allow_side_effects,
        )
    )


def rerun(
    parent: Run,
    step: int,
    *,
    prompt: str | None = None,
    completion: str | None = None,
    observation: str | None = None,
    **changes: Any,
) -> Run:
    """Goes on from `parent.steps[step]` as a new run, with no earlier call repeated."""
    given: dict[Editable, str | None] = {
        "prompt": prompt,
        "completion": completion,
        "observation": observation,
    }
    edits = [Fork(parent, step, part, text) for part, text in given.items() if text is not None]
    if len(edits) > 1:
        raise InputError("Each of prompt, completion and observation decides the next. Edit one.")
    fork = edits[0] if edits else Fork(parent, step)
    variant = load_preset(parent.preset, **changes)
    return _finish(Comparison([variant], parent.question, parent.variables, fork=fork))[0]


def check_with_consent(run: Run, keyring: Keyring) -> None:
    """Runs the real tools on a run's inventions, paid ones and users' own included."""
    if check_inventions(run, build_agent(run.preset, keyring), consent=True):
        runs.save(run)


def _finish(comparison: Comparison) -> list[Run]:
    try:
        # Python lets any other thread finish after the main one, and so must its run.
        comparison.start(cancel_at_exit=threading.current_thread().daemon).wait()
    finally:
        comparison.cancel()
        comparison.wait()
    return comparison.runs
