"""Only what we can show that we made is deleted or overwritten."""

import json

import pytest

from glif_pipeline.runtime import ownership
from glif_pipeline.runtime.errors import GlifError


def write(folder, files):
    with ownership.drafting(folder) as draft:
        for name, text in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(text)


def content(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("[!.]*") if path.is_file()}


def test_our_files_are_replaced_and_all_else_stays(tmp_path):
    write(tmp_path, {"a.txt": "old", "code/b.py": "old", "gone/c.txt": "old", "edited.tex": "old"})
    (tmp_path / "code/mine.py").write_text("mine")
    (tmp_path / "edited.tex").write_text("odd")
    (tmp_path / "edited.edited.tex").write_text("earlier")
    inode = tmp_path.stat().st_ino
    write(tmp_path, {"a.txt": "new", "edited.tex": "new"})
    assert content(tmp_path) == {
        "a.txt": "new",
        "edited.tex": "new",
        "code/mine.py": "mine",
        "edited.edited.tex": "earlier",
        "edited.edited1.tex": "odd",
    }
    assert not (tmp_path / "gone").exists() and tmp_path.stat().st_ino == inode
    assert set(ownership.listed(tmp_path)) == {"a.txt", "edited.tex"}


def test_a_file_in_the_way_stops_the_write_and_nothing_changes(tmp_path):
    write(tmp_path, {"a.txt": "old"})
    (tmp_path / "b.txt").write_text("mine")
    with pytest.raises(GlifError, match=r"b\.txt was not made by glif"):
        write(tmp_path, {"a.txt": "new", "b.txt": "new"})
    assert content(tmp_path) == {"a.txt": "old", "b.txt": "mine"}


def test_a_record_cannot_claim_a_file_outside_its_folder(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    (folder := tmp_path / "folder").mkdir()
    stamp = ownership.stamps(tmp_path)["mine.txt"]
    (folder / ownership.MANIFEST).write_text(json.dumps({"outputs": {"../mine.txt": stamp}}))
    ownership.release(folder)
    assert (tmp_path / "mine.txt").exists()
