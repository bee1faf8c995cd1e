"""Reading a Hugging Face repository, with the hub client's endpoint, token and proxy settings."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import httpx2
import huggingface_hub
from huggingface_hub import constants, errors
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

from agentkit.errors import InputError, ModelError


@dataclass(frozen=True)
class RemoteFile:
    repository: str
    name: str
    url: str
    size: int
    etag: str
    """For large files, the SHA-256 of the content."""

    def chunks(self, start: int, end: int) -> Generator[bytes, None, None]:
        """Exactly the bytes from `start` up to `end`, or an error."""
        headers = build_hf_headers() | {
            "Range": f"bytes={start}-{end - 1}",
            "Accept-Encoding": "identity",
        }
        with (
            _explained(self.repository),
            huggingface_hub.get_session().stream(
                "GET", self.url, headers=headers, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
            ) as response,
        ):
            hf_raise_for_status(response)
            # A mirror may ignore the range and send the whole file.
            position = start if response.status_code == httpx2.codes.PARTIAL_CONTENT else 0
            for chunk in response.iter_bytes():
                yield chunk[max(start - position, 0) : end - position]
                position += len(chunk)
                if position >= end:
                    return
            raise httpx2.ReadError(f"{self.name} ended early")

    def read(self, start: int, length: int) -> bytes:
        return b"".join(self.chunks(start, start + length))


class Repository:
    """One commit of a repository, so that its files belong together."""

    def __init__(self, name: str) -> None:
        with _explained(name):
            info = huggingface_hub.HfApi().model_info(name, timeout=constants.HF_HUB_ETAG_TIMEOUT)
        self.name = name
        self.filenames = sorted(sibling.rfilename for sibling in info.siblings or [])
        self._commit = info.sha

    def file(self, filename: str) -> RemoteFile:
        url = huggingface_hub.hf_hub_url(self.name, filename, revision=self._commit)
        with _explained(self.name):
            metadata = huggingface_hub.get_hf_file_metadata(url)
        if not metadata.size or not metadata.etag:
            raise ModelError(
                "server",
                f"{constants.ENDPOINT} gave no size or checksum for {filename} in {self.name}. "
                "Check HF_ENDPOINT and any proxy.",
            )
        return RemoteFile(self.name, filename, url, metadata.size, metadata.etag)


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    try:
        yield
    except errors.HFValidationError as error:
        raise InputError(f"AGENTKIT_EMBEDDED_MODEL is not a repository name. {error}") from error
    except errors.OfflineModeIsEnabled as error:
        raise ModelError(
            "unreachable",
            f"{repository} has not been downloaded, and HF_HUB_OFFLINE is set. "
            "Unset it, or set AGENTKIT_EMBEDDED_MODEL to a GGUF file on this computer.",
        ) from error
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        if status in (401, 403, 404):
            raise InputError(
                f"{repository} was not found at {constants.ENDPOINT}, or is private or gated "
                f"(HTTP {status}). Check AGENTKIT_EMBEDDED_MODEL. For a private or gated model, "
                "set HF_TOKEN to a token that may read it."
            ) from error
        raise ModelError(
            "rate-limit" if status == 429 else "server",
            f"{constants.ENDPOINT} answered HTTP {status} for {repository}. Try again later.",
        ) from error
    except (httpx2.HTTPError, ValueError) as error:  # ValueError: a web page in place of JSON.
        raise ModelError(
            "unreachable",
            f"Could not download {repository} from {constants.ENDPOINT} ({error}). "
            "Check the connection and try again: the download continues where it stopped.",
        ) from error
