"""Fetching a known data set's files, checked, from the hub or from where the user put them."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path, PurePosixPath

from glif_pipeline.data.sources import HubSet
from glif_pipeline.runtime.errors import GlifError


def download(source: HubSet, folder: Path, *, by_hand: Path, verify: bool = True) -> None:
    """Put each file of `source` into `folder` under its base name: all of them, or on failure none.

    A file that the user has put in `by_hand` is taken from there. The others come from the hub that
    HF_ENDPOINT names, at the pinned revision. `verify` compares SHA-256 sums where they are known.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".download-") as name:
        scratch = Path(name)
        checked = []
        for file, sha256 in source.files.items():
            own = by_hand / PurePosixPath(file).name
            fix = (
                f"Try again later, or fetch https://huggingface.co/datasets/{source.repo}/resolve/"
                f"{source.revision}/{file} by hand and put it at {own.absolute()}."
            )
            if own.is_file():
                path, origin = shutil.copyfile(own, scratch / own.name), str(own)
            else:
                path, origin = _fetch(source, file, scratch, fix), f"The download of {file}"
            if defect := _defect(path, sha256 if verify else None):
                raise GlifError(f"{origin} {defect}. {fix}")
            checked.append(path)
        for path in checked:
            path.replace(folder / path.name)


def _fetch(source: HubSet, file: str, scratch: Path, fix: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read when the client is imported
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
    try:
        # The download retries a refusal for half a minute and then blames the connection; this asks once.
        url = hf_hub_url(source.repo, file, repo_type="dataset", revision=source.revision, endpoint=endpoint)
        get_hf_file_metadata(url, endpoint=endpoint)
        path = hf_hub_download(
            source.repo,
            file,
            repo_type="dataset",
            revision=source.revision,
            endpoint=endpoint,
            local_dir=scratch,
            force_download=True,
        )
    except Exception as error:  # The client's transports differ by version, and share no base class.
        raise GlifError(f"Could not download {file} of {source.repo}: {_cause(error)}. {fix}") from error
    return Path(path)


def _cause(error: BaseException) -> str:
    link: BaseException | None = error
    while link is not None:
        response = getattr(link, "response", None)
        if response is not None and response.status_code >= 400:
            return f"the hub answered with status {response.status_code}"
        link = link.__cause__
    detail = str(error).partition("\n")[0].rstrip(".")
    if "Consistency check failed" in detail or "complete message body" in detail:
        return f"the file arrived truncated ({detail})"
    if type(error).__name__.startswith(("Connect", "Offline")):
        return f"there is no connection to the hub ({detail})"
    return f"{type(error).__name__} ({detail})"


def _defect(path: Path, sha256: str | None) -> str | None:
    """What is wrong with a file, if anything. The hub's client checks only its size."""
    if sha256 is not None:
        with path.open("rb") as stream:
            actual = hashlib.file_digest(stream, "sha256").hexdigest()
        if actual != sha256:
            return f"has the wrong checksum, so it is truncated or another file: SHA-256 {actual}, not {sha256}"
    if path.suffix == ".parquet":
        import pyarrow as pa
        import pyarrow.parquet as pq

        try:
            pq.read_metadata(path)
        except (pa.ArrowException, OSError):
            return "is truncated or is not a Parquet file"
    return None
