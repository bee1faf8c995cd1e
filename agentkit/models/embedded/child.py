"""The server process: reads its settings from stdin, and answers with its address on stdout.

It is run as a script and imports nothing from agentkit, which need not be installed.
"""

import json
import os
import sys
import threading
import time
from typing import Any

CONTEXT_TOKENS = 8192
SLOTS = 4


def parameters(model: str, alias: str, api_key: str, threads: int) -> Any:
    # OpenMP's threads spin 300,000 times as they wait, which starves the one they wait for
    # whenever the browser or the app needs a core. It reads this when it is loaded.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = model
    params.model_alias = {alias}
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [api_key]
    params.ui = False
    params.endpoint_slots = False
    params.verbosity = 1
    params.n_ctx = CONTEXT_TOKENS
    params.n_parallel = SLOTS
    params.kv_unified = True  # Otherwise each slot gets a quarter of the context.
    params.cache_ram_mib = 1024  # The default lets old prompts take 8 GB.
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    return params


def start_server(params: Any) -> Any:
    import xllamacpp

    return xllamacpp.Server(params)


def exit_at_end_of_input() -> None:
    """The pipe closes however the parent ends. A normal exit would crash in mid-generation."""
    sys.stdin.buffer.read()
    os._exit(0)


def main() -> None:
    parent = os.getppid()
    settings = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=exit_at_end_of_input, daemon=True).start()
    answer = os.dup(1)
    os.dup2(2, 1)  # Whatever llama.cpp prints goes to the log, not into the answer.
    server = start_server(parameters(**settings))
    os.write(answer, f"{server.listening_address}\n".encode())
    # A fork of the parent keeps the pipe open after the parent has gone.
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


if __name__ == "__main__":
    main()
