"""Fetching the embedded model, with its size and progress on standard error."""

from collections.abc import Iterable

from agentkit.cli.output import complain, console


def prepare_models(models: Iterable[str]) -> None:
    from agentkit.models import embedded
    from agentkit.models.resolve import EMBEDDED

    if EMBEDDED not in models or embedded.is_ready():
        return
    from rich.progress import DownloadColumn, Progress

    if size := embedded.download_size():
        complain(f"Downloading {embedded.source()}, once: {size / 1e9:.1f} GB.")
    columns = (*Progress.get_default_columns(), DownloadColumn())
    with Progress(*columns, console=console(stderr=True), transient=True) as bar:
        task = bar.add_task("Preparing", total=None)
        embedded.prepare(
            lambda now: bar.update(task, description=now.stage, completed=now.done, total=now.total)
        )
