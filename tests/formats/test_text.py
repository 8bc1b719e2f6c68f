import codecs

import pytest

from pipeline.errors import SiturefError
from pipeline.formats.intervals import clean_token
from pipeline.formats.text import MAX_BYTES, read_text

TEXT = "id,name\n1,Tür – “café” €\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-be", "utf-16-le"])
def test_unicode_with_its_mark_gives_the_same_text(saved, encoding, line_end):
    content = f"\ufeff{TEXT}".replace("\n", line_end).encode(encoding)
    assert read_text(saved("t", content)) == TEXT


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Tür\nnäher\n".encode("utf-8-sig") + b"\xff", "line 3: .*not saved as UTF-8"),
        (TEXT.encode("cp1252"), "line 2: .*not saved as UTF-8.*Excel.*Praat.*ELAN"),
        ("id\r\nkrzesło".encode("cp1250"), "line 2: .*not saved as UTF-8"),
        ("id\nон".encode("cp1251"), "line 2: .*not saved as UTF-8"),
        ("id\rMöbel".encode("mac_roman"), "line 2: .*not saved as UTF-8"),
        (TEXT.encode("utf-16-le"), "line 1: .*not saved as UTF-8"),
        (TEXT.encode("utf-32"), "line 1: .*not saved as UTF-8"),
        (codecs.BOM_UTF16_BE + b"\0a\0", "damaged"),
        (b"PK\x03\x04....", "workbook"),
        (b"a long enough line\n\0", "line 2: .*zero byte"),
    ],
)
def test_what_would_be_garbled_is_refused(saved, content, cause):
    with pytest.raises(SiturefError, match=cause):
        read_text(saved("t", content))


def test_a_huge_file_a_folder_and_a_missing_file_are_named(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    for name, cause in {"huge": "over the limit", ".": "not a file", "x": "cannot be read"}.items():
        with pytest.raises(SiturefError, match=cause):
            read_text(tmp_path / name)


@pytest.mark.parametrize(
    "mark", ["", " ", "sil", "sp", "spn", "<sil>", "<p:>", "</s>", "[NOISE]", "{LG}", "++UM++"]
)
def test_marks_are_no_words(mark):
    assert clean_token(mark) is None


def test_words_lose_only_their_suffix_and_space():
    given = [" the(2) ", "NA", "007", "null", "(2)", "<3", "a\nb", "Sil"]
    expected = ["the", "NA", "007", "null", "(2)", "<3", "a b", "Sil"]
    assert [clean_token(label) for label in given] == expected
