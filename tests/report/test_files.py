"""The page, tables and plots as files: labelled, safe, repeatable and fit to open."""

import re
import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import matplotlib.colors
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import Problem
from pipeline.generation.cascade import Node, Question
from pipeline.report.latex import as_latex
from pipeline.report.plots import PALETTE
from pipeline.report.table import MOST_ROWS, Estimate, Number, ReportTable, Style
from pipeline.report.tree_drawing import tree_plots
from tests.programs import program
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
    plain = plain.findings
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
    assert {name.rpartition(".")[2] for name in files} == {"html", "csv", "tex", "svg", "pdf"}
    assert [name for name, content in files.items() if b"simulated" not in content.lower()] == []
    assert all("simulated" in "".join(drawn_text(svg)) for svg in full.files("*.svg").values())


def test_another_corpus_is_not(plain):
    files = plain.files()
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
        (Estimate(-0.126, Style.HUNDREDTHS, (-0.3, 0.1)).range, "[−0.30, 0.10]"),
    ],
)
def test_numbers(number, shown):
    assert str(number) == shown


@given(st.text(r'\{}$&#^_~%[]*-<>|"`' + "\n\r\x00 aé", max_size=60))
def test_no_cell_can_break_a_latex_row(text):
    lines = as_latex(ReportTable.of("t", "Caption", ("A", "B"), [(text, 1)])).split("\n")
    (row,) = lines[lines.index(r"\midrule") + 1 : lines.index(r"\bottomrule}")]
    cell = row.removesuffix(r" & 1 \\")
    assert not cell.startswith(("[", "*"))
    commands = ("textbackslash{}", "textasciitilde{}", "textasciicircum{}", "allowbreak{}", "`{}")
    for escape in (*commands, r"texttt{\char34}", r"texttt{\char36}", *"#%&_{}"):
        cell = cell.replace(f"\\{escape}", "")
    for group in ("{[}", "{]}", "{*}", "$<$", "$>$", "$|$", "-{}"):
        cell = cell.replace(group, "")
    assert set(cell) <= set(" aé-")


def test_latex_alone_omits_columns_and_its_caption_keeps_their_count(full):
    latex = full.files()["tables/pronouns.tex"].decode()
    assert "Precision" in full.rows("pronouns")[0] and "Precision" not in latex
    assert f"Targets: {full.findings.metrics.pronouns.n}.}}" in latex
    assert "Pronouns:" not in latex


@pytest.mark.extra
def test_german_quotation_marks_compile_with_the_default_fonts(tmp_path):
    table = as_latex(ReportTable.of("t", "Größe", ("A", "B"), [("„Gleich“ ‚so‘ »da« ›hier‹", 1)]))
    paper = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{table}"
    (tmp_path / "paper.tex").write_text(paper + r"\end{document}", "utf-8")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "paper"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert "Gleich" in poppler("pdftotext", tmp_path / "paper.pdf", "-")


def poppler(tool, *arguments):
    command = [program(tool), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout


@pytest.mark.extra
def test_tables_and_plots_fit_two_columns_in_readable_type(full, several, awkward, tmp_path):
    """On the ACL's page, in Computer Modern, which is wider than its Times."""
    paper = [
        r"\documentclass[11pt,a4paper,twocolumn]{article}",
        r"\usepackage{booktabs,tabularx,longtable,graphicx}",
        r"\usepackage[margin=2.5cm,columnsep=0.6cm]{geometry}\begin{document}",
    ]
    tables = [file for each in (full, several, awkward) for file in each.folder.glob("*/*.tex")]
    assert all(file.read_text("utf-8").count(r"\caption") == 1 for file in tables)
    plots = [
        rf"\noindent\includegraphics[width=\linewidth]{{{p}}}"
        for p in several.folder.glob("*/*.pdf")
    ]
    for name, parts in (("tables", [rf"\input{{{file}}}" for file in tables]), ("plots", plots)):
        body = (f"{part}\\clearpage" for part in parts)
        (tmp_path / f"{name}.tex").write_text("\n".join([*paper, *body, r"\end{document}"]))
        command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", name]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        log = run.stdout.decode(errors="replace")
        assert run.returncode == 0, log[-2000:]
        assert not re.findall(r".*\n.*(?:Overfull|Float too large).*", log)
    set_out = poppler("pdftohtml", "-xml", "-stdout", "-zoom", 1, tmp_path / "tables.pdf")
    assert min(map(int, re.findall(r'<fontspec[^>]* size="(\d+)"', set_out))) >= 8
    assert "self-agreement" in set_out
    assert "Type 3" not in poppler("pdffonts", tmp_path / "plots.pdf")


@pytest.mark.extra
@pytest.mark.parametrize("which", ["several", "awkward"])
def test_printing_cuts_nothing(which, request, browser, tmp_path):
    page = browser.new_page(viewport={"width": 640, "height": 900})
    page.goto((request.getfixturevalue(which).folder / "report.html").as_uri())
    cells = page.locator("td, th, figcaption, .rules p, .rules summary").all_text_contents()
    page.pdf(
        path=tmp_path / "report.pdf", format="A4", margin=dict.fromkeys(["left", "right"], "2cm")
    )
    printed = "".join(poppler("pdftotext", "-raw", tmp_path / "report.pdf", "-").split())
    letters = Counter(re.findall(r"[a-z0-9]", "".join(cells)))
    assert not letters - Counter(printed)
    assert [
        word for word in {*re.findall(r"[\w.]+", " ".join(cells), re.A)} if word not in printed
    ] == []
    page.emulate_media(media="print")
    beyond = "(all) => all.filter((it) => it.getBoundingClientRect().right > 641).length"
    assert page.locator("main *").evaluate_all(beyond) == 0
    page.close()


def test_a_plots_colours_differ_in_grey():
    greys = [np.dot(matplotlib.colors.to_rgb(colour), (0.299, 0.587, 0.114)) for colour in PALETTE]
    assert min(np.diff(sorted(greys))) > 0.15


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
