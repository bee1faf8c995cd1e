"""Starting and resuming experiments, on a thread that outlives whoever asked."""

import json
import threading
from collections.abc import Callable
from contextlib import ExitStack

from agentkit.errors import AgentkitError, InputError
from agentkit.experiments import cluster, preflight, state
from agentkit.experiments.datasets import Dataset
from agentkit.experiments.faults import SettingError
from agentkit.experiments.performing import Performer
from agentkit.experiments.plan import Pace, Plan
from agentkit.experiments.recording import Recording
from agentkit.experiments.runner import Perform, Runner
from agentkit.experiments.throttle import Throttle
from agentkit.models.keys import Keyring
from agentkit.models.resolve import EMBEDDED
from agentkit.store import experiments as store
from agentkit.store.experiment_holds import holding
from agentkit.tools.sharing import SharedResults

USUAL_CONCURRENCY = 4
_MOST_THREADS = 256
_LONGEST_TURN_SECONDS = 10


class Launched:
    """An experiment that is running in this process."""

    def __init__(self, experiment_id: str, runner: Runner, resources: ExitStack) -> None:
        self.id = experiment_id
        self.cancel = runner.cancel
        self._ended = threading.Event()
        self._error: AgentkitError | None = None
        threading.Thread(
            target=self._run, args=(runner, resources), name="agentkit-experiment", daemon=True
        ).start()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it has ended. Raises AgentkitError if its runs could not be stored."""
        ended = self._ended.wait(seconds)
        if self._error:
            raise self._error
        return ended

    def _run(self, runner: Runner, resources: ExitStack) -> None:
        try:
            with resources:
                runner.run()
        except AgentkitError as error:
            self._error = error
        finally:
            self._ended.set()


def start(
    plan: Plan, dataset: Dataset, pace: Pace, keyring: Keyring, name: str, author: str | None
) -> Launched:
    """Nothing is stored unless every check passes."""
    preflight.check(plan, dataset)
    if (tools := preflight.tools_needing_consent(plan)) and not plan.allow_side_effects:
        raise SettingError(
            f"Tools that may have side effects would run once in each variant: {', '.join(tools)}. "
            "Allow that, or register them as read-only.",
            "--allow-side-effects",
        )
    plan = resolved(plan)

    def create() -> str:
        header = {"name": name or dataset.name, "author": author, "rows": len(dataset.rows)}
        header |= {"plan": json.dumps(plan.model_dump()), "pace": pace.model_dump_json()}
        rows = ((row.question, row.expected, dict(row.variables)) for row in dataset.rows)
        return store.create(header, rows, plan.replay)

    return _launch(plan, pace, keyring, create)


def resolved(plan: Plan) -> Plan:
    """With the whole id of the experiment that it replays."""
    if not plan.replay:
        return plan
    source = state.get(plan.replay)
    if source.pace.cluster:
        raise InputError(
            f"The experiment {source.id} ran on a cluster, which records no tool results, so "
            "there is nothing to replay. Record one without a cluster."
        )
    return plan.model_copy(update={"replay": source.id})


def resume(found: state.Experiment, pace: Pace | None, keyring: Keyring) -> Launched:
    return _launch(found.plan, pace or found.pace, keyring, lambda: found.id)


def _launch(plan: Plan, pace: Pace, keyring: Keyring, stored: Callable[[], str]) -> Launched:
    recording = Recording()
    perform: Perform
    with ExitStack() as resources:
        if pace.cluster and plan.replay:
            raise InputError("Workers cannot read a recording. Replay it without a cluster.")
        if pace.cluster:
            perform = workers = resources.enter_context(cluster.connected(plan, pace))
            threads = min(workers.threads, _MOST_THREADS)
        else:
            throttle = Throttle(pace.requests_per_minute)
            perform = Performer(plan, keyring, SharedResults(recording), throttle)
            local = any(model.partition(":")[0] == EMBEDDED for model in plan.models)
            threads = 1 if local else USUAL_CONCURRENCY
        threads = pace.concurrency or threads
        if rate := pace.requests_per_minute:
            # More threads would only queue for their turn, with runs that a stop would lose.
            threads = min(threads, max(int(rate / 60 * _LONGEST_TURN_SECONDS), 1))
        recording.experiment_id = experiment_id = stored()
        hold = resources.enter_context(holding(experiment_id, pace.model_dump_json()))
        experiment = state.get(experiment_id)  # Only now can nobody else change its counts.
        runner = Runner(experiment, hold, perform, threads, recording)
        return Launched(experiment_id, runner, resources.pop_all())
