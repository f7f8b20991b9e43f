"""Every promised encoding is recognised, even in a file of a few bytes."""

from pathlib import Path

import pytest

import tokyo_highway as th
from tokyo_highway.text_encoding import decode_text

TEMPLATES = ["#%s", 'a="%s"', "# %s\n", '{"title": "Caf%s"}', 'title = "%sa"\r\nsteps = [{ wait = 1 }]\r\n']
WINDOWS_LETTERS = bytes(range(128, 256)).decode("cp1252", errors="ignore")


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_unicode_with_one_letter_outside_ascii(encoding, mark):
    for text in (template % letter for template in TEMPLATES for letter in WINDOWS_LETTERS + "東ж😀"):
        data = (mark + text).encode(encoding)
        found = decode_text(data)
        assert found.text == text
        assert found.byte_order_mark + found.text.encode(found.encoding) == data


def test_windows_1252_with_one_letter_outside_ascii():
    for text in (template % letter for template in TEMPLATES for letter in WINDOWS_LETTERS):
        assert decode_text(text.encode("cp1252")) == (text, "cp1252", b"")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_empty_file_has_nothing_to_do(encoding, tmp_path):
    (tmp_path / "s.toml").write_bytes("".encode(encoding))
    with pytest.raises(th.InputError, match="nothing to do"):
        th.load(tmp_path / "s.toml")


CAR = 'steps = [{ car = "c", at = [0, 0] }]\n'
NOT_UNICODE = {
    "shift-jis": (Path(__file__).parents[1] / "faults/shift-jis.toml").read_bytes(),
    "windows": f'title = "Café"\n{CAR}'.encode("cp1252"),
    "stray byte": f'title = "Café"\n{CAR}'.encode() + b"# \xff",
    "second byte is a backslash": f'title = "表"\n{CAR}'.encode("shift_jis"),
    "garbled id": CAR.replace('"c"', '"車、"').encode("shift_jis"),
}


@pytest.mark.parametrize("name", NOT_UNICODE)
@pytest.mark.parametrize("words", ["run s.toml", "margin s.toml --toward 0", "run . --jobs 1"])
def test_a_command_says_once_how_it_read_a_file_that_is_not_unicode(highway, name, words):
    Path("s.toml").write_bytes(NOT_UNICODE[name])
    ran = highway(*words.split())
    said = ran.out + ran.err
    assert ran.status == (2 if name in ("second byte is a backslash", "garbled id") else 0)
    assert said.count(f"line {3 if name == 'stray byte' else 1} is not UTF-8, so the file was read as") == 1
    assert "Save the file as UTF-8" in said
    assert "Save the file as UTF-8" in highway(*words.split(), "--json").out


def test_python_warns_and_unicode_is_read_in_silence(highway):
    Path("s.toml").write_bytes(NOT_UNICODE["windows"])
    with pytest.warns(UnicodeWarning, match="read as Windows-1252"):
        assert th.load("s.toml").title == "Café"
    Path("s.toml").write_text(f'title = "Café"\n{CAR}', "utf-16")
    assert highway("run", "s.toml", "--json").json["warnings"] == []
