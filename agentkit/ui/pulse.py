"""Rerunning a fragment as fast as the browser keeps up.

`run_every` asks again whether or not the last answer has been drawn, so a slow browser or a busy
server falls ever further behind. A pulse waits for each answer first.
"""

import time

from agentkit.ui import panel


def again_in(seconds: float) -> None:
    """Reruns the calling fragment, that long after the browser has drawn it."""
    # The browser acts only on data that differs from the last.
    data = {"milliseconds": seconds * 1000, "sent": time.time()}
    panel.component("pulse")(data=data, key="pulse", on_beat_change=lambda: None)
