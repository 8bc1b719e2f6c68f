"""A step's fingerprint must cover all the code that it can reach."""

import ast
import sys
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter
from importlib import metadata

from pipeline.build import code
from pipeline.build.code import LANGUAGE_MODEL_LIBRARIES, LAYERS, PARSER_LIBRARIES, folder_digest
from tests.tasks.running import ROOT

# Locks, thread limits, downloads and the web server.
WITHOUT_EFFECT = {"filelock", "threadpoolctl", "huggingface_hub", "flask", "waitress", "werkzeug"}
PACKAGE = ROOT / "pipeline"
IN_STEPS = list(LAYERS)[: list(LAYERS).index("questions") + 1]


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


@cache
def imported_by(file):
    return set(imported(ast.parse(file.read_bytes())))


def modules_in(layer):
    files = [*PACKAGE.glob(f"{layer}/**/*.py"), *PACKAGE.glob(f"{layer}.py")]
    return {name for file in files for name in imported_by(file)}


def test_each_layer_covers_its_libraries_and_no_unused_one_is_listed():
    owners, covered, used = metadata.packages_distributions(), set(), set()
    for layer in IN_STEPS:
        covered.update(LAYERS[layer])
        tops = {name.partition(".")[0] for name in modules_in(layer)}
        tops -= {"pipeline", *sys.stdlib_module_names, *WITHOUT_EFFECT, *LANGUAGE_MODEL_LIBRARIES}
        tops -= set(PARSER_LIBRARIES)
        # It is for callers who have a data frame, or want one.
        tops -= {"pandas"} if layer == "formats" else set()
        used |= {owners[top][0].lower() for top in tops}
        assert used <= covered, layer
    assert used == covered


def layers_in(names):
    return {name.split(".")[1] for name in names if name.startswith("pipeline.")} & LAYERS.keys()


def test_a_layer_imports_no_later_one():
    order = list(LAYERS)
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} <= set(order)
    for at, layer in enumerate(order):
        assert layers_in(modules_in(layer)) <= set(order[: at + 1]), layer


def test_modules_outside_the_layers_import_none_that_every_step_does_not_cover():
    shared = {file.stem for file in PACKAGE.glob("*.py")} - {*LAYERS, "__init__"}
    assert layers_in(name for stem in shared for name in modules_in(stem)) <= {"build", "formats"}


def test_no_modules_import_each_other_in_a_circle():
    """Imports within functions, and those for types alone, count too."""
    needs = {}
    for file in (*PACKAGE.rglob("*.py"), *(ROOT / "tasks").glob("*.py")):
        name = ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        needs[name] = imported_by(file) - {name}
    assert "tasks.session" in needs["tasks.goals"]
    TopologicalSorter(needs).prepare()  # its error names a circle


def test_the_library_knows_nothing_of_luigi():
    assert not {name.partition(".")[0] for name in modules_in(".")} & {"luigi", "tasks"}


def test_no_task_runs_code_that_its_fingerprint_leaves_out():
    assert layers_in(modules_in("../tasks")) <= set(IN_STEPS)


def test_no_two_types_have_one_name():
    files = (file for top in ("pipeline", "tasks") for file in (ROOT / top).rglob("*.py"))
    nodes = (node for file in files for node in ast.parse(file.read_bytes()).body)
    names = Counter(n.name for n in nodes if isinstance(n, ast.ClassDef) and n.name[0] != "_")
    # Each question has these two, by which the rest of the code finds them.
    assert {name for name, count in names.items() if count > 1} == {"Blindness", "QuestionResults"}


def test_a_step_imports_nothing_beyond_its_layer():
    order, checked = list(LAYERS), 0
    for file in (ROOT / "tasks").glob("*.py"):
        for node in ast.parse(file.read_bytes()).body:
            assigned = [n for n in getattr(node, "body", ()) if isinstance(n, ast.Assign)]
            for layer in (n.value.value for n in assigned if ast.unparse(n.targets) == "layer"):
                checked += 1
                called = {n.split(".")[1] for n in imported(node) if n.startswith("pipeline.")}
                assert called <= set(order[: order.index(layer) + 1]), node.name
    assert checked > 12


def test_a_librarys_version_counts_from_its_layer_on(monkeypatch):
    def digests():
        monkeypatch.setattr(code, "code_digest", cache(code.code_digest.__wrapped__))
        return [code.code_digest(layer) for layer in IN_STEPS]

    before, version_of = digests(), code.version_of
    monkeypatch.setattr(code, "version_of", lambda n: "99" if n == "pandas" else version_of(n))
    changed = [layer for layer, a, b in zip(IN_STEPS, before, digests(), strict=True) if a != b]
    assert changed == IN_STEPS[IN_STEPS.index("systems") :]


def test_editors_leftovers_are_no_code(tmp_path):
    for name, extra in (("a", "module.py~"), ("b", ".module.py.swp"), ("c", "other.py")):
        (tmp_path / name).mkdir()
        for file in ("module.py", extra):
            (tmp_path / name / file).write_bytes(b"pass")
    a, b, c = (folder_digest(tmp_path / name) for name in "abc")
    assert a == b != c
