import pytest

from tests.discourse.treebanks import annotated_mentions, sentences_in


def sentence(*words):
    """Each is a number, a form and perhaps brackets."""
    cells = ([*word.split(), ""] for word in words)
    rows = (
        [n, form, *"_" * 7, f"Entity={marks}" if marks else "_"] for n, form, marks, *_ in cells
    )
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


def test_documents_speakers_and_nested_mentions(imported, source, capsys):
    text = "# newdoc id = a/1\n# global.Entity = eid-etype\n# speaker = Guide\n"
    text += sentence("1 the (e1-thing", "2 door", "3-4 zum", "3 zu", "4 dem (e2-x", "5 Hof e2)e1)")
    text += sentence("1 go", "1.1 you (e3-x)", "2 a (e4[1/2]-x)", "3 b", "4 c (e4[2/2]-x)")
    text += "# newdoc id = b\n" + sentence("1 it (e1-thing)")
    settings, dialogs = imported("conllu", source({"x.conllu": text}))
    said = {
        name: [(m.speaker, dialog.text_of(m), m.referent) for m in dialog.mentions]
        for name, dialog in dialogs.items()
    }
    assert said == {
        "a_1": [("Guide", "the door zum Hof", "e1"), ("Guide", "zum Hof", "e2")],
        "b": [("writer", "it", "e1")],
    }
    assert settings.times == "nominal" and capsys.readouterr().out.count("1 mentions left out") == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (sentence("1 it (e1-x"), "line 1: a mention of e1 does not end"),
        (sentence("1 a") + sentence("1 it e1)"), "line 3: a mention of e1 ends"),
        (sentence("1 a").replace("\t", " "), "line 1: this line has 1 column"),
        (sentence("x a"), "not a valid ID"),
        (f"# newdoc id = a\n{sentence('1 a')}" * 2, "two documents are called 'a'"),
        ("", "no dialog"),
    ],
)
def test_a_malformed_file_is_refused(refused, source, text, cause):
    assert cause in refused("conllu", source({"x.conllu": text}))


def test_gum_keeps_every_mention(imported, real_data):
    if not (folder := real_data / "gum").is_dir():
        pytest.skip("GUM is absent")
    settings, dialogs = imported("conllu", folder)
    sentences = [each for path in folder.glob("*.conllu") for each in sentences_in(path)]
    marked = sum(len(list(annotated_mentions(each))) for each in sentences)
    assert sum(len(m.referents) for d in dialogs.values() for m in d.mentions) == marked
    assert (len(dialogs), settings.language) == (22, "en")
