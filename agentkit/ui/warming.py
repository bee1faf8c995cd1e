"""Loading libraries while the user is busy with something else."""

import threading
import time
from functools import cache
from importlib import import_module

from streamlit import runtime


def while_the_browser_loads() -> None:
    """The server is idle from when it listens until the browser has run Streamlit's scripts."""

    def load() -> None:
        while not runtime.exists():
            time.sleep(0.02)
        time.sleep(0.1)
        for module in ("agentkit.ui.playground.page", "agentkit.ui.shell"):
            import_module(module)

    threading.Thread(target=load, name="warming", daemon=True).start()


@cache
def while_the_user_reads() -> None:
    """So that the first press of Run does not wait for LangChain."""
    timer = threading.Timer(1.5, import_module, ["langchain_openai"])
    timer.daemon = True
    timer.start()
