"""The page, tables and plots as files: labelled, safe, repeatable and fit to open."""

import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import Problem
from pipeline.report.table import MOST_ROWS, Estimate, Number, ReportTable, Style, write_table_files
from pipeline.report.tree_drawing import tree_plots
from pipeline.systems.cascade import Node, Question
from tests.report.builders import Report

AWKWARD = r'=<script>alert(1)</script> $\frac{$ 50% a_b & #1 ~^ [x] "q" \end{table}'


def large_tree(depth, values):
    chances = {"+": 0.25, "-": 0.75}
    if not depth:
        return Node(5, chances)
    branch = large_tree(depth - 1, values)
    return Node(2 * branch.examples, chances, Question("word_before", values), branch, branch)


@pytest.fixture(scope="module")
def awkward(plain, tmp_path_factory):
    values = ("$x^$", "<門\x01&", AWKWARD, *(f"word{number}" for number in range(60)))
    trees = replace(plain.model.trees, mod=large_tree(7, values))
    dialogs = {
        name: replace(
            dialog,
            words={
                speaker: tuple(replace(word, text=f"<i>{word.text}") for word in words)
                for speaker, words in dialog.words.items()
            },
        )
        for name, dialog in plain.dialogs.items()
    }
    findings = replace(
        plain,
        settings=replace(plain.settings, name=AWKWARD, credit="x" * 300),
        model=replace(plain.model, trees=trees),
        drawings=tree_plots(replace(plain.model, trees=trees)),
        dialogs=dialogs,
        warnings=[Problem("[a].anvil", AWKWARD, "Two\n\nparagraphs.")] * (MOST_ROWS + 3),
    )
    return Report(findings, tmp_path_factory.mktemp("awkward"))


def test_a_simulated_corpus_is_labelled_in_every_file(full):
    files = full.files()
    assert {name.rpartition(".")[2] for name in files} == {"html", "csv", "tex", "svg"}
    assert [name for name, content in files.items() if b"simulated" not in content.lower()] == []
    assert all("simulated" in "".join(drawn_text(svg)) for svg in full.files("*.svg").values())


def test_another_corpus_is_not(plain, tmp_path):
    files = Report(plain, tmp_path).files()
    assert [name for name, content in files.items() if b"simulated" in content.lower()] == []


def test_the_page_shows_every_table_and_plot(full):
    for name in (*full.files("*.csv"), *full.files("*.svg")):
        assert name in full.text


def test_bytes_do_not_depend_on_matplotlibs_settings(full, tmp_path):
    theirs = {"font.size": 30, "svg.hashsalt": None, "text.usetex": True, "savefig.bbox": "tight"}
    with matplotlib.rc_context(theirs):
        again = Report(replace(full.findings, drawings=tree_plots(full.findings.model)), tmp_path)
        assert matplotlib.rcParams["font.size"] == 30
    assert again.files() == full.files()


def drawn_text(svg):
    return [each.text for each in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_users_text_stays_text(awkward):
    assert "<script" not in awkward.html
    assert "<i>" not in awkward.html
    assert AWKWARD in awkward.text
    assert awkward.rows("warnings")[0]["Cause"] == f"'{AWKWARD}"
    assert '"$x^$", "<門 &"' in " ".join(drawn_text(awkward.files()["plots/tree-mod.svg"]))


def test_a_large_tree_is_drawn_in_part_and_listed_in_full(awkward):
    drawn = drawn_text(awkward.files()["plots/tree-mod.svg"])
    assert drawn.count("80 targets, 16 leaves …") == 8
    assert awkward.text.count('"word59"') == 127
    assert awkward.text.count('"-" 75%, "+" 25% 5 targets') == 128


def test_a_long_table_says_what_only_its_csv_file_has(awkward):
    assert len(awkward.rows("warnings")) == MOST_ROWS + 3
    assert "The CSV file has 3 more." in awkward.text
    assert b"The CSV file has 3 more." in awkward.files()["tables/warnings.tex"]


@pytest.mark.parametrize(
    ("number", "shown"),
    [
        (Number(0.3124), "31.2%"),
        (Number(None), "–"),
        (Number(-0.0001, Style.POINTS), "+0.0"),
        (Number(-0.052, Style.POINTS), "−5.2"),
        (Number(0.0002, Style.P), "< 0.001"),
        (Estimate(-0.126, Style.KAPPA, (-0.3, 0.1)).range, "[−0.30, 0.10]"),
    ],
)
def test_numbers(number, shown):
    assert str(number) == shown


@given(st.text(r'\{}$&#^_~%[]*-<>|"`' + "\n\r\x00 aé"))
def test_no_cell_can_break_a_latex_row(tmp_path_factory, text):
    folder = tmp_path_factory.getbasetemp()
    write_table_files(ReportTable.of("t", "Caption", ("A", "B"), [(text, 1)]), folder)
    lines = (folder / "t.tex").read_text(encoding="utf-8").split("\n")
    (row,) = lines[lines.index(r"\midrule") + 1 : lines.index(r"\bottomrule")]
    cell = row.removesuffix(r" & 1 \\")
    assert not cell.startswith(("[", "*"))
    commands = ("textbackslash{}", "textasciitilde{}", "textasciicircum{}", "textasciigrave{}")
    for escape in (*commands, r"texttt{\char34}", *"#$%&_{}"):
        cell = cell.replace(f"\\{escape}", "")
    for group in ("{[}", "{]}", "{*}", "$<$", "$>$", "$|$", "-{}"):
        cell = cell.replace(group, "")
    assert set(cell) <= set(" aé-")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_compiles_every_table(full, awkward, tmp_path):
    tables = b"\\clearpage\n".join(
        [*full.files("*.tex").values(), *awkward.files("*.tex").values()]
    )
    opening = rb"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "all.tex").write_bytes(opening + tables + rb"\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert run.returncode == 0, run.stdout.decode(errors="replace")[-2000:]


@pytest.mark.parametrize("which", ["full", "awkward"])
def test_the_page_stands_alone_and_fits_a_phone(which, request, browser, tmp_path):
    report = request.getfixturevalue(which)
    alone = tmp_path / "report.html"
    shutil.copy(report.folder / "report.html", alone)
    page, fetched = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("request", lambda each: fetched.append(each.url))
    page.goto(alone.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert [url for url in fetched if not url.startswith("data:")] == [alone.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    shown = page.evaluate("[...document.images].filter(image => image.naturalWidth).length")
    assert shown == len(report.files("*.svg"))
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
    page.close()
