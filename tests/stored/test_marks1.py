"""Marks and added objects as release 0.3.0 stored them. Never write those files anew."""

from pathlib import Path

from tests.corpus.reading import clean


def test_stored_marks_open_whole():
    dialog = clean(Path(__file__).with_name("marks1"))
    assert [(dialog.text_of(m), m.referent, m.status) for m in dialog.mentions] == [
        ("the door", "D", "accepted"),
        ("it", "", "corrected"),
        ("mill lane", "D", "by hand"),
        ("it", "box82", "corrected"),
    ]
    assert [(row.id, row.name) for row in dialog.scene.objects] == [("D", ""), ("box82", "red box")]
