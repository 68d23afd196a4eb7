"""What a file's name says about its format and compression, and the bytes under that compression."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, Literal

import pyarrow as pa

from glif_pipeline.runtime.errors import GlifError

Format = Literal["csv", "tsv", "jsonl", "parquet", "xlsx"]

FORMATS: dict[str, Format] = {
    ".csv": "csv",
    ".txt": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".xlsx": "xlsx",
}


def _open_zstd(path: Path, mode: str) -> Any:
    # Arrow's stream reports a truncated file, where the zstandard package's just ends early.
    if mode == "rb":
        return pa.input_stream(path, compression="zstd")
    return pa.output_stream(path, compression="zstd")


_CODECS: dict[str, Callable[[Path, str], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstd,
}


def format_of(name: str) -> Format:
    """The format that a file name promises, under any compression suffix."""
    plain = PurePosixPath(name.lower())
    if plain.suffix in (*_CODECS, ".zip"):
        plain = PurePosixPath(plain.stem)
    if plain.suffix not in FORMATS:
        raise GlifError(
            f"Cannot tell the format of {name!r} from its name. Use .csv, .tsv, .jsonl, .parquet or .xlsx, "
            "followed by .gz, .bz2, .xz, .zip or .zst if it is compressed."
        )
    return FORMATS[plain.suffix]


@contextmanager
def open_for_reading(path: Path) -> Iterator[tuple[Format, IO[bytes]]]:
    """A file's format and its uncompressed bytes."""
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            member = _only_member(archive, path)
            with archive.open(member) as stream:
                yield format_of(member), stream
    else:
        kind = format_of(path.name)
        with _CODECS.get(suffix, open)(path, "rb") as stream:
            yield kind, stream


@contextmanager
def open_for_writing(path: Path) -> Iterator[IO[bytes]]:
    """A stream that compresses as the file's name says."""
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open(path.stem, "w", force_zip64=True) as stream,
        ):
            yield stream
    else:
        with _CODECS.get(suffix, open)(path, "wb") as stream:
            yield stream


def seekable(stream: IO[bytes]) -> IO[bytes]:
    """Parquet and xlsx are read from the end, which a decompressor does slowly or not at all."""
    return stream if isinstance(stream, io.BufferedReader) else io.BytesIO(stream.read())


def text_lines(stream: IO[bytes], path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, every kind of line end read as a line feed."""
    count = 0
    try:
        with io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
            for line in text:
                count += 1
                yield line
    except UnicodeDecodeError as error:
        number = count + error.object.count(b"\n", 0, error.start) + 1
        raise GlifError(
            f"{path}, line {number}: this is not UTF-8 text. Save the file as UTF-8 (in Excel: CSV UTF-8)."
        ) from error


def _only_member(archive: zipfile.ZipFile, path: Path) -> str:
    # macOS adds hidden companions to every archive that it makes.
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]
    if len(members) != 1:
        names = ", ".join(member.filename for member in members[:10]) or "nothing"
        raise GlifError(f"{path} must hold one table, but holds: {names}. Unpack it and name the one to read.")
    if members[0].flag_bits & 1:
        raise GlifError(f"{path} is protected by a password. Unpack it first.")
    return members[0].filename
