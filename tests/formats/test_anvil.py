import pytest

from pipeline.errors import SiturefError
from pipeline.formats.anvil import Annotation, Track, read_anvil, write_anvil
from tests.formats.samples import ANVIL, labels, xml_content


def document(*tracks, prolog=""):
    return f"{prolog}<annotation><head/><body>\n{chr(10).join(tracks)}\n</body></annotation>"


def words(inside='<el index="0" start="0" end="1"/>'):
    return f'<track name="w" type="primary">{inside}</track>'


def test_every_track_type_gets_its_times(saved):
    annotation = read_anvil(saved("d.anvil", ANVIL))
    times = {
        name: [(each.start, each.end) for each in track.elements]
        for name, track in annotation.tracks.items()
    }
    assert list(times.items()) == [
        ("clauses", [(1, 2.5)]),
        ("words", [(1, 1.5), (1.5, 1.75), (2, 2.5)]),
        ("phrases", [(1, 1.5), (1.5, 2.5)]),
        ("tags", [(1.5, 2.5)]),
        ("syllables", [(2, 2.2), (2.2, 2.5)]),
        ("clicks / taps?", [(2.75, 2.75)]),
    ]
    assert annotation.problems == ()


def test_head_links_and_comments(saved):
    annotation = read_anvil(saved("d.anvil", ANVIL))
    assert annotation.spec == "C:\\specs\\scheme.xml"
    assert annotation.video == ("d01.mp4", "side.mp4")
    assert annotation.info == {"coder": "Zoë", "pass": "2"}
    phrase = annotation.tracks["phrases"].elements[1]
    assert (phrase.first, phrase.last, phrase.attributes) == (1, 3, {"referent": "B1"})
    assert phrase.links == {"governor": (("phrases", 0), ("words", 0))}
    button = annotation.tracks["words"].elements[2]
    assert (button.index, button.comment, button.line) == (3, "two\nlines", 20)


def test_reading_then_writing_loses_nothing(saved, tmp_path):
    source, once, twice = saved("d.anvil", ANVIL), tmp_path / "1.anvil", tmp_path / "2.anvil"
    write_anvil(read_anvil(source), once)
    write_anvil(read_anvil(once), twice)
    assert xml_content(once) == xml_content(source)
    assert b"<!-- before the root -->" in once.read_bytes()
    assert once.read_bytes() == twice.read_bytes()


@pytest.mark.parametrize(
    "inside",
    [
        '<el index="0" start="0" end="1">loose text</el>',
        '<el index="0" start="0" end="1"><attribute name="a">x<b>y</b></attribute></el>',
        '<el index="0" start="0" end="1"><other name="a">x</other></el>',
        '<el index="0" start="0" end="1"><attribute id="a">x</attribute></el>',
        '<other index="0" start="0" end="1"/>',
        '<el xmlns:x="urn:x" index="0" start="0" end="1" x:y="z"><x:note/></el>',
    ],
)
def test_near_misses_of_a_plain_track_are_kept(saved, tmp_path, inside):
    source = saved("d.anvil", document(words(inside)))
    write_anvil(read_anvil(source), tmp_path / "out.anvil")
    assert xml_content(tmp_path / "out.anvil") == xml_content(source)


def test_an_unknown_track_type_is_named_and_carried_through(saved, tmp_path):
    unknown = '<track name="u" type="cloud"><el index="0"/></track>'
    child = '<track name="c" type="singleton" ref="u"><el index="0" ref="0"/></track>'
    source = saved("d.anvil", document(unknown, words(), child))
    annotation = read_anvil(source)
    assert list(annotation.tracks) == ["w"]
    assert [each.where for each in annotation.problems] == [
        "line 2, track 'u'",
        "line 4, track 'c'",
    ]
    write_anvil(annotation, tmp_path / "out.anvil")
    assert xml_content(tmp_path / "out.anvil") == xml_content(source)


def encoded(token, declared, actual):
    element = (
        f'<el index="0" start="0" end="1"><attribute name="token">\r\n {token}\r\n</attribute>'
    )
    prolog = f'<?xml version="1.0" encoding="{declared}"?>'
    return document(words(element + "</el>"), prolog=prolog).encode(actual)


@pytest.mark.parametrize(
    ("token", "declared", "actual"),
    [
        ("Tür", "UTF-16", "utf-16"),
        ("Tür", "UTF-16", "utf-16-be"),
        ("Tür", "ISO-8859-1", "latin-1"),
        ("krzesło", "windows-1250", "cp1250"),
        ("кнопка", "windows-1251", "cp1251"),
        ("ボタン", "Shift_JIS", "shift_jis"),
    ],
)
def test_a_file_is_read_in_the_encoding_that_it_declares(saved, token, declared, actual):
    annotation = read_anvil(saved("d.anvil", encoded(token, declared, actual)))
    assert labels(annotation.tracks["w"]) == [(0, 1, token)]


@pytest.mark.parametrize(
    ("token", "declared", "actual", "line"),
    [
        ("Tür", "UTF-16", "utf-8", 1),
        ("Tür", "ISO-8859-1", "utf-8", 1),
        ("it’s", "ISO-8859-1", "cp1252", 1),
        ("Tür", "UTF-8", "cp1252", 3),
        ("Tür", "nonsense", "cp1252", 1),
    ],
)
def test_a_wrong_declaration_is_refused(saved, token, declared, actual, line):
    with pytest.raises(SiturefError, match=f"line {line}: .*encoding that it declares"):
        read_anvil(saved("d.anvil", encoded(token, declared, actual)))


def span(attributes, ref="w"):
    return f'<track name="s" type="span" ref="{ref}"><el index="0" {attributes}/></track>'


TWO_WORDS = words('<el index="0" start="0" end="1"/><el index="1" start="1" end="2"/>')
TWICE = '<attribute name="a">1</attribute>' * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (ANVIL[:700], r"line \d+: the XML is damaged"),
        ("<annotation-spec/>", "root element is <annotation-spec>"),
        ("<annotation/>", "one <body>"),
        (document(words(), words()), "line 3: two tracks are called 'w'"),
        (document(words('<el index="0" start="nan" end="1"/>')), "start='nan' is not a time"),
        (document(words('<el index="0" start="0"/>')), "line 2, track 'w': <el> has no end"),
        (document(words(f'<el index="0" start="0" end="1">{TWICE}</el>')), "set twice"),
        (document(words('<el-group ref="0"/>')), "no place in a primary track"),
        (document(words(), span('start="0" end="5"')), "end=5 is not the index"),
        (document(words(), span('start="0.5" end="1"')), "not an element's index"),
        (document(TWO_WORDS, span('start="1" end="0"')), "runs backward"),
        (document(TWO_WORDS.replace('x="1"', 'x="0"'), span('start="0" end="0"')), "index 0"),
        (document(span('start="0" end="0"', "x")), "parent track 'x' is not in the file"),
        (document(span('start="0" end="0"', "s")), "circle"),
        (document(words("<a>" * 300 + "</a>" * 300)), "depth"),
        (document(prolog='<!DOCTYPE annotation [<!ENTITY a "b">]>'), "declares entities"),
    ],
    ids=lambda value: value[-25:],
)
def test_faults_are_named(saved, text, message):
    with pytest.raises(SiturefError, match=rf"d\.anvil.*{message}"):
        read_anvil(saved("d.anvil", text))


def test_an_outside_dtd_is_not_loaded(saved):
    dtd = saved("own.dtd", '<!ENTITY word "loaded">')
    element = '<el index="0" start="0" end="1"><attribute name="token">&word;</attribute></el>'
    prolog = f'<!DOCTYPE annotation SYSTEM "{dtd.as_uri()}">'
    with pytest.raises(SiturefError, match="'word' not defined"):
        read_anvil(saved("d.anvil", document(words(element), prolog=prolog)))
    assert read_anvil(saved("d.anvil", document(words(), prolog=prolog))).tracks["w"].elements


def test_all_bad_elements_are_reported_together(saved):
    text = document(words('<el start="x" end="1"/>\n<el start="1" end="y"/>'))
    with pytest.raises(SiturefError) as raised:
        read_anvil(saved("d.anvil", text))
    assert [each.where[:6] for each in raised.value.problems] == ["line 2", "line 3"]


def test_backward_elements_and_dangling_links_are_warnings(saved):
    link = '<attribute name="to"><value-link ref-track="w" ref-index="9"/></attribute>'
    text = document(words(f'<el index="0" start="2" end="1">{link}</el>'))
    backward, dangling = read_anvil(saved("d.anvil", text)).problems
    assert "ends before it starts" in backward.cause
    assert "element 9 of 'w'" in dangling.cause


def test_a_long_chain_of_tracks_needs_no_recursion(saved):
    chain = [
        f'<track name="w{n}" type="singleton" ref="w{n - 1 or ""}"><el index="0" ref="0"/></track>'
        for n in range(2000, 0, -1)
    ]
    annotation = read_anvil(saved("d.anvil", document(*chain, words())))
    assert labels(annotation.tracks["w2000"]) == [(0, 1, None)]


def test_the_frame_keeps_attributes_apart_from_times():
    track = Track.primary("w", [(0.1 + 0.2, 1, {"start": "soft", "token": "007"}), (1, 2, {})])
    frame = Annotation.of([track]).to_frame()
    assert list(frame.columns) == ["track", "index", "start", "end", "attribute:start", "token"]
    assert list(frame.iloc[0]) == ["w", 0, 0.3, 1, "soft", "007"]
    assert frame["token"].isna()[1]


def test_text_that_xml_cannot_hold_is_named(tmp_path):
    annotation = Annotation.of([Track.primary("w", [(0, 1, {"token": "a\x07"})])])
    with pytest.raises(SiturefError, match=r"element 0, track 'w'.*control character"):
        write_anvil(annotation, tmp_path / "d.anvil")
    assert not list(tmp_path.iterdir())
