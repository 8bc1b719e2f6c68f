import json

from pipeline import load_corpus
from pipeline.importers.agos import read_agos
from pipeline.importers.imported import write_corpus_folder


def lines(*records):
    return "".join(json.dumps({"interaction_id": "game1", **record}) + "\n" for record in records)


def message(round_number, username, text):
    about = {"game_id": "game_3_pastries_1", "message_number": 1, "timestamp": round_number}
    return {"round_number": round_number, "username": username, "body_text": text, **about}


def marked(round_number, *mentions):
    found = [
        {"mention": text, "start": start, "end": start + len(text), "image_ids": ids}
        for text, start, ids in mentions
    ]
    return {"round_number": round_number, "message_number": 1, "annotations": found}


def board(round_number, username, *positions):
    places = [{"position": at, "image_id": f"i{n}"} for n, at in enumerate(positions)]
    return {"round_number": round_number, "username": username, "mapping": places}


FILES = {
    "x_log_interaction_all.jsonl": lines(
        message(2, "ant", "it’s well-made..."), message(1, "zebra", "the pie by that one, 1.5?")
    ),
    "annotations.jsonl": lines(
        marked(1, ("the pie by that one", 0, ["i0"]), ("that one", 11, ["i1"]), ("no", 0, ["i0"])),
        marked(2, ("it", 0, ["i0"])),
        marked(3, ("it", 0, ["i0"])),
    ),
    "x_board_mappings.jsonl": lines(
        board(1, "zebra", 1, 6),
        board(1, "ant", 7, 2),
        board(2, "zebra", 5, 1),
        board(2, "ant", 9, 2),
    ),
}


def test_mentions_end_at_words_and_boards_change_with_rounds(source, imported, capsys):
    dialog = imported("agos", source(FILES))[1]["game1"]
    assert [word.text for word in dialog.words["a"]] == "the pie by that one , 1.5 ?".split()
    assert [word.text for word in dialog.words["b"]] == ["it", "'s", "well-made", "..."]
    assert [dialog.text_of(each) for each in dialog.mentions] == [
        "the pie by that one",
        "that one",
        "it",
    ]
    seen = [dialog.scene.objects_at(m.span.start, m.speaker)[m.referent] for m in dialog.mentions]
    assert [(each.x, each.y) for each in seen] == [(-1, 1), (1, 0), (1, -1)]
    assert {(each.category, each.name) for each in seen} == {("pastry", "")}
    assert capsys.readouterr().out.count(" 1 mentions dropped") == 2


def test_pictures_are_brought_along_where_there_are_any(source, imported, capsys):
    things = imported("agos", source(FILES))[1]["game1"].scene.objects
    pictured, *others = dict.fromkeys(thing.id for thing in things)
    assert f"{1 + len(others)} objects without a picture" in capsys.readouterr().out
    folder = source(FILES | {f"dataset/images/{pictured}.svg": "a picture"})
    corpus = folder.parent / "pictured"
    write_corpus_folder(read_agos(folder), corpus)
    images = {row.id: row.image for row in load_corpus(corpus).dialogs["game1"].scene.objects}
    assert images == {pictured: f"images/{pictured}.svg", **dict.fromkeys(others, "")}
    assert (corpus / images[pictured]).read_text("utf-8") == "a picture"


def test_a_damaged_line_is_named(source, refused):
    error = refused("agos", source(FILES | {"annotations.jsonl": '\n{"round_number": 1}'}))
    assert "annotations.jsonl, line 2: Object missing required field" in error


def test_every_real_mention_keeps_its_text(real_data, imported):
    def letters(text):
        return "".join(text.replace("’", "'").split())

    _, dialogs = imported("agos", real_data / "agos")
    records = (real_data / "agos" / "annotations.jsonl").read_text("utf-8").splitlines()
    expected = [
        (record["interaction_id"], letters(each["mention"]), sorted(each["image_ids"]))
        for record in map(json.loads, records)
        for each in record["annotations"]
    ]
    found = [
        (name, letters(dialog.text_of(mention)), sorted(mention.referents))
        for name, dialog in dialogs.items()
        for mention in dialog.mentions
    ]
    assert (len(dialogs), len(found)) == (15, 1486)
    assert sorted(found) == sorted(expected)
