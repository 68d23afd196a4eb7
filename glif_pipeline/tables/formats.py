"""From a file to its bytes and its text. The scheduler imports this, so it imports nothing slow."""

import bz2
import gzip
import io
import lzma
import shutil
import zipfile
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.progress import log
from glif_pipeline.tables.limits import MAX_ROWS, Budget

FORMATS = {f".{kind}": kind for kind in ("csv", "tsv", "txt", "json", "jsonl", "parquet", "xlsx")}
FORMATS |= {".tab": "tsv", ".ndjson": "jsonl", ".pq": "parquet"}
# With more alphabets of one byte a letter to choose from, a lone "ï" or "£" is taken for a letter of one of them.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251 cp932 gb18030 cp949 big5"
_BLOCK = 2**22
_BYTES_PER_ROW = 150
_CODECS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zst": zstd.open}


def format_of(name: str) -> str:
    """The format that a file name promises, under any compression suffix."""
    plain = PurePosixPath(name.lower())
    if plain.suffix in (*_CODECS, ".zip"):
        plain = PurePosixPath(plain.stem)
    if plain.suffix not in FORMATS:
        raise GlifError(
            f"Cannot tell the format of {name!r} from its name. Use .csv, .tsv, .json, .jsonl, .parquet or .xlsx, "
            "followed by .gz, .bz2, .xz, .zip or .zst if it is compressed."
        )
    return FORMATS[plain.suffix]


@contextmanager
def through_codec(file: IO[bytes], path: Path, mode: str) -> Iterator[tuple[str, IO[bytes]]]:
    """The name of what is inside an open file, and a stream that compresses or expands as `path` says."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(file, "r" if mode == "rb" else "w", zipfile.ZIP_DEFLATED) as archive:
            name = _only_member(archive, path) if mode == "rb" else path.stem
            with archive.open(name, "r" if mode == "rb" else "w", force_zip64=True) as stream:
                yield name, stream
    else:
        codec = _CODECS.get(path.suffix.lower())
        with codec(file, mode) if codec else file as stream:
            yield path.name, stream


def read_bytes(path: Path) -> tuple[str, bytes]:
    """The name and the bytes of what is inside a file."""
    Budget(path).spend(path.stat().st_size)
    budget, content = Budget(path), io.BytesIO()
    with path.open("rb") as file, through_codec(file, path, "rb") as (name, stream):
        while block := stream.read(_BLOCK):
            budget.spend(content.write(block))
    return name, content.getvalue()


def as_utf8(data: bytes, path: Path) -> bytes:
    """Text in UTF-8, without a byte-order mark, in which every line ends with a line feed."""
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS.split())["encoding"]
    encoding = encoding or "utf-8"  # It names none for a text with control characters.
    if not (encoding.lower().startswith("utf") or data.isascii()):
        log.warning(
            "%s is not UTF-8, and is read as %s. If its letters come out wrong, save it as UTF-8.", path, encoding
        )
    # In blocks: as one Python string, a text with a single emoji takes four bytes a character.
    result = io.BytesIO()
    writer = io.TextIOWrapper(result, "utf-8", newline="", write_through=True)
    shutil.copyfileobj(io.TextIOWrapper(io.BytesIO(data), encoding), writer, _BLOCK)
    writer.write("\n")
    return result.getvalue()


def estimate_rows(path: Path) -> int:
    """About how many rows a table has, at little cost. Reading it will report whatever is wrong with it."""
    try:
        size = path.stat().st_size
        if FORMATS.get(path.suffix.lower()) == "parquet":
            import pyarrow.parquet as pq

            return min(pq.read_metadata(path).num_rows, MAX_ROWS)
        if path.suffix.lower() in (".zip", ".xlsx"):
            size = unzipped_size(path)
        elif path.suffix.lower() in _CODECS:
            with path.open("rb") as file, through_codec(file, path, "rb") as (_, stream):
                size = size * len(stream.read(_BLOCK)) // max(file.tell(), 1)
    except Exception:
        return 0
    return min(size // _BYTES_PER_ROW, MAX_ROWS)


def unzipped_size(file: Path | IO[bytes]) -> int:
    """As the archive declares it. zipfile reads no further than that."""
    with zipfile.ZipFile(file) as archive:
        return sum(member.file_size for member in archive.infolist())


def _only_member(archive: zipfile.ZipFile, path: Path) -> str:
    # macOS adds hidden companions to every archive that it makes.
    members = [one for one in archive.infolist() if not one.is_dir() and PurePosixPath(one.filename).name[:1] != "."]
    if len(members) != 1:
        names = ", ".join(member.filename for member in members[:10]) or "nothing"
        raise GlifError(f"{path} must hold one table, but holds: {names}. Unpack it and name the one to read.")
    if members[0].flag_bits & 1:
        raise GlifError(f"{path} is protected by a password. Unpack it first.")
    return members[0].filename
