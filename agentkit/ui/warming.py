"""Loading libraries while the user is busy with something else."""

import gc
import inspect
import threading
import time
from functools import cache
from importlib import import_module

_FIRST_PAINT = ("agentkit.ui.shell", "agentkit.ui.playground.page", "streamlit.emojis")


def while_the_browser_loads() -> None:
    """The server is idle from when it listens until the browser has run Streamlit's scripts."""

    # What imports create stays for good, so collecting garbage among it is time lost.
    gc.disable()
    from streamlit import runtime

    def load() -> None:
        while not runtime.exists():
            time.sleep(0.02)
        time.sleep(0.1)
        try:
            for module in _FIRST_PAINT:
                import_module(module)
            # Streamlit does this for its first element, and the first time it visits every module.
            inspect.stack()
        finally:
            gc.freeze()
            gc.enable()

    threading.Thread(target=load, name="warming", daemon=True).start()


@cache
def while_the_user_reads() -> None:
    """So that the first press of Run does not wait for LangChain."""
    timer = threading.Timer(1.5, import_module, ["langchain_openai"])
    timer.daemon = True
    timer.start()
