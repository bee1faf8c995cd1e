"""Performing runs on a Dask cluster, which schedules them and moves them off a worker that dies.

Only the plan and a row travel out. Workers use their own keys, connections and Python tools, and
need no database: every run comes back to be stored here.
"""

import asyncio
import threading
from collections.abc import Awaitable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from agentkit.cancellation import Cancellation
from agentkit.errors import AgentkitError, InputError, missing_extra
from agentkit.experiments.performing import Job, Performer, Scored
from agentkit.experiments.plan import Pace, Plan
from agentkit.experiments.throttle import Throttle
from agentkit.models.keys import Keyring

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.25
_building = threading.Lock()


class Cluster:
    def __init__(self, client: Any, plan: Plan, pace: Pace) -> None:
        workers = client.nthreads()
        if not workers:
            raise InputError(f"The cluster has no workers. Start one: dask worker {pace.cluster}")
        self._client = client
        self.threads: int = sum(workers.values())
        rate = pace.requests_per_minute
        # Its id sets this sitting apart, so that workers read their keys afresh.
        self._settings = client.id, plan.model_dump_json(), rate and rate / len(workers)

    def __call__(self, job: Job, cancellation: Cancellation) -> Scored:
        cancellation.check()
        task = self._client.submit(_perform, self._settings, job, pure=False)
        # A timeout on Dask's own future would cancel a fetch that other threads share.
        future = asyncio.run_coroutine_threadsafe(_fetched(task), self._client.loop.asyncio_loop)
        while not wait([future], _POLL_SECONDS).done:
            cancellation.check()
        try:
            return future.result()
        except AgentkitError as error:
            raise AgentkitError(f"On a worker: {error}") from None
        except Exception as error:
            raise AgentkitError(
                f"The cluster could not perform a run ({type(error).__name__}: {error}). "
                "Check that it is up, with this version of ReAct Playground on every machine."
            ) from None


async def _fetched(task: Awaitable[Scored]) -> Scored:
    return await task


@contextmanager
def connected(plan: Plan, pace: Pace) -> Iterator[Cluster]:
    try:
        import distributed
    except ImportError:
        raise missing_extra("A Dask cluster", "dask") from None
    connect: Any = distributed.Client
    try:
        client = connect(pace.cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {pace.cluster} ({error}). "
            "Give its address, such as tcp://HOST:8786."
        ) from None
    try:
        yield Cluster(client, plan, pace)
    finally:
        client.close()


def _perform(settings: tuple[str, str, float | None], job: Job) -> Scored:
    with _building:
        performer = _performer(*settings)
    return performer(job, Cancellation())


@lru_cache(maxsize=4)
def _performer(_sitting: str, plan: str, requests_per_minute: float | None) -> Performer:
    return Performer(Plan.model_validate_json(plan), Keyring(), None, Throttle(requests_per_minute))
