import pytest

from schotten_env import SchottenError
from schotten_env.files import parse_json, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings_read_alike(tmp_path, encoding, newline):
    path = tmp_path / "café au lait.txt"
    path.write_bytes(f"un{newline}café{newline}".encode(encoding))
    assert read_text(path, 100) == "un\ncafé\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"ok\ncaf\xe9", "line 2: not UTF-8 text"),
        (b"x" * 101, "limit of 100 bytes"),
    ],
)
def test_an_unreadable_file_is_named_with_the_cause(tmp_path, data, cause):
    (tmp_path / "mine").write_bytes(data)
    with pytest.raises(SchottenError, match=f"mine.*{cause}"):
        read_text(tmp_path / "mine", 100)


def test_a_missing_file_and_a_folder_are_told_apart(tmp_path):
    with pytest.raises(SchottenError, match="no such file"):
        read_text(tmp_path / "nothing", 100)
    with pytest.raises(SchottenError, match="it is a folder"):
        read_text(tmp_path, 100)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": 1,\n "b" 2}', "f.json, line 2: not valid JSON"),
        ('{"a": {"b": 1},\n\n "\\u0061": 2}', "f.json: key 'a' is repeated"),
        ("[" * 100_000, "nested too deeply"),
        ("9" * 5000, "5000 digits"),
        (" \n", "empty"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_json_is_refused_with_its_place(text, cause):
    with pytest.raises(SchottenError, match=cause):
        parse_json(text, "f.json")
