import pytest

from gin_eval.cassettes.format import read_cassette
from gin_eval.cassettes.journal import Journal, read_journal
from gin_eval.common.errors import RecordingError

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 4096\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("read", [read_cassette, read_journal, lambda path: Journal(path, {})])
def test_a_pointer_is_to_be_pulled_and_not_deleted(tmp_path, read, newline):
    path = tmp_path / "recording"
    path.write_text(POINTER, newline=newline)
    with pytest.raises(RecordingError, match="git lfs pull") as raised:
        read(path)
    assert "delete" not in str(raised.value).removeprefix(str(path))
    assert path.read_text() == POINTER


@pytest.mark.parametrize("read", [read_cassette, read_journal, lambda path: Journal(path, {})])
def test_a_dangling_link_or_an_annex_pointer_is_to_be_fetched(tmp_path, read):
    link, pointer = tmp_path / "link", tmp_path / "pointer"
    link.symlink_to(tmp_path / "elsewhere")
    pointer.write_text("/annex/objects/SHA256E-s4096--00.json.gz\n")
    for path in (link, pointer):
        with pytest.raises(RecordingError, match="git annex get"):
            read(path)
    assert link.is_symlink()
