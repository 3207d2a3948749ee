import os
import subprocess
import sys
import unicodedata

import pytest

from digitcam import DigitcamError
from digitcam.datasets.labels import labelled_images


@pytest.mark.parametrize(
    "text",
    [
        "file,text\na b.jpg,07 1\nc.jpg,\n",
        '\ufeff"File","Text"\r\n"a b.jpg","07 1"\r\n,\r\n"c.jpg",""',
        "My cards;;\n\ntags; text; file\nx; 07 1; a b.jpg\n;;c.jpg\n",
        "file\ttext\ra b.jpg\t07 1\rc.jpg\t\r",
    ],
)
def test_labels_as_people_save_them(tmp_path, text):
    (tmp_path / "labels.csv").write_bytes(text.encode())
    assert list(labelled_images(tmp_path)) == [(tmp_path / "a b.jpg", "07 1"), (tmp_path / "c.jpg", "")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a.jpg,7\n", "no header"),
        ("file,text\n".encode("utf-16"), "UTF-8"),
        (b"file,text\na.jpg,7\nb.jpg,7E+12\n", "line 3: text must be digits"),
        (b"file,text\na.jpg,1,234\n", "line 2 must have"),
        (b"file,text\n,7\n", "line 2 must have"),
    ],
)
def test_doubtful_labels_are_refused(tmp_path, data, message):
    (tmp_path / "labels.csv").write_bytes(data)
    with pytest.raises(DigitcamError, match=message):
        list(labelled_images(tmp_path))


def test_labels_keep_their_signs(tmp_path):
    (tmp_path / "labels.csv").write_text('file,text\na,\u22123.5\nb,"21,5"\nc,12:30\u00a04/13\n', encoding="utf-8")
    assert [text for _, text in labelled_images(tmp_path)] == ["-3.5", "21,5", "12:30 4/13"]


NAME = "z\u00e4hler/caf\u00e9.jpg"
DECOMPOSED = unicodedata.normalize("NFD", NAME)


@pytest.mark.parametrize(
    ("listed", "on_disk"),
    [
        (NAME.encode("cp1252"), NAME),
        (DECOMPOSED.encode(), NAME),
        (NAME.encode(), DECOMPOSED),
        (NAME.replace("/", "\\").encode("cp1252"), DECOMPOSED),
        ("a\u00a0b.jpg".encode(), "a b.jpg"),
        (b"a\\b.jpg", "a\\b.jpg"),
    ],
)
def test_a_name_from_another_system_finds_its_file(tmp_path, listed, on_disk):
    (tmp_path / on_disk).parent.mkdir(exist_ok=True)
    (tmp_path / on_disk).touch()
    (tmp_path / "labels.csv").write_bytes(b"file,text\r\n%s,7\r\n" % listed)
    [(path, _)] = labelled_images(tmp_path)
    assert path.samefile(tmp_path / on_disk)


def test_an_accented_name_is_found_in_an_ascii_locale(tmp_path):
    (tmp_path / "caf\u00e9.jpg").touch()
    (tmp_path / "labels.csv").write_bytes("file,text\ncaf\u00e9.jpg,7\n".encode())
    script = "from digitcam.datasets.labels import *; print([path.exists() for path, _ in labelled_images(Path())])"
    locale = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=locale, text=True) == "[True]\n"
