"""Small JSON files in the user's data folder that only their owner can read."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from agentkit import paths
from agentkit.errors import InputError


def read(name: str) -> dict[str, Any]:
    path = paths.home() / name
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read ({error}). Mend it or move it away.") from None
    return content


@contextmanager
def editing(name: str) -> Iterator[dict[str, Any]]:
    """Yields the content, and replaces the file in one step when the block ends."""
    from filelock import FileLock

    folder = paths.home()
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(folder / f"{name}.lock"):
            content = read(name)
            yield content
            # The folder is private from the first byte, and takes a half-written file with it.
            with tempfile.TemporaryDirectory(dir=folder) as private:
                written = Path(private, name)
                written.touch(0o600)
                written.write_text(json.dumps(content, indent=2))
                written.replace(folder / name)
    except OSError as error:
        raise InputError(
            f"{folder / name} cannot be written ({error.strerror}). "
            "Free some space, or set AGENTKIT_HOME to a folder that you can write to."
        ) from None
