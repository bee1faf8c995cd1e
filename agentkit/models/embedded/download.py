"""Downloads that continue after an interruption. The hub client's own start again from zero."""

import hashlib
import re
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from agentkit.cancellation import Cancellation
from agentkit.errors import OUTAGES, ModelError
from agentkit.models.embedded.hub import RemoteFile
from agentkit.models.embedded.progress import Progress
from agentkit.models.embedded.waiting import cancellable_items

RETRY_PAUSES = (0.5, 2.0, 5.0)
_BLOCK_BYTES = 1 << 22


class Download:
    def __init__(self, files: list[RemoteFile], folder: Path) -> None:
        self._folder = folder
        # Named by version, so that a file which changed on the hub is not joined to its old start.
        self._files = {
            folder / hashlib.sha256(file.etag.encode()).hexdigest()[:32]: file for file in files
        }
        self.paths = list(self._files)
        self.total = sum(file.size for file in files)

    def remaining(self) -> int:
        return max(self.total - sum(map(_size, self.paths)), 0)

    def discard_other_versions(self) -> None:
        for path in set(self._folder.glob("*")) - set(self.paths):
            path.unlink()

    def run(self, report: Callable[[Progress], None], cancellation: Cancellation) -> None:
        self._folder.mkdir(exist_ok=True)
        for path in self.paths:
            self._fetch_with_retries(path, report, cancellation)
        self._verify(report, cancellation)

    def _fetch_with_retries(
        self, path: Path, report: Callable[[Progress], None], cancellation: Cancellation
    ) -> None:
        failures = 0
        while (start := _size(path)) < self._files[path].size:
            done = self.total - self.remaining()
            report(Progress("Downloading", done, self.total))
            chunks = self._files[path].chunks(start, self._files[path].size)
            try:
                with (
                    path.open("ab") as out,
                    closing(cancellable_items(chunks, cancellation)) as got,
                ):
                    for chunk in got:
                        done += out.write(chunk)
                        report(Progress("Downloading", done, self.total))
            except ModelError as error:
                if _size(path) > start:
                    failures = 0
                if error.kind not in OUTAGES or failures == len(RETRY_PAUSES):
                    raise
                cancellation.sleep(RETRY_PAUSES[failures])
                failures += 1

    def _verify(self, report: Callable[[Progress], None], cancellation: Cancellation) -> None:
        done = 0
        for path, file in self._files.items():
            digest = hashlib.sha256()
            with path.open("rb") as content:
                while block := content.read(_BLOCK_BYTES):
                    cancellation.check()
                    digest.update(block)
                    done += len(block)
                    report(Progress("Checking", done, self.total))
            has_checksum = re.fullmatch("[0-9a-f]{64}", file.etag)
            if _size(path) != file.size or (has_checksum and digest.hexdigest() != file.etag):
                path.unlink()
                raise ModelError(
                    "broken-stream",
                    f"{file.name} from {file.repository} does not match its checksum and was "
                    "removed. Try again to download it afresh.",
                )


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
