"""Fingerprints are a stored format. If one of these fails, users' records would go stale.

Mend the spelling rules until it passes, or add a new version. Never edit a value in the golden file.
"""

import json
from importlib import import_module
from pathlib import Path

import pytest

from holdfast.anchors import passages, symbols, whole_files
from holdfast.anchors.file import File
from holdfast.anchors.languages.grammar import Grammar
from holdfast.model.anchors import Target
from holdfast.model.records import Anchor
from tests.anchors.samples import SAMPLES

HERE = Path(__file__).parent
V1, V2 = (json.loads((HERE / name).read_text(encoding="utf-8")) for name in ("golden.json", "golden_v2.json"))
# A tour uses much of one language's syntax. It is kept as `.txt`, so that no formatter touches it.
TOURS = {
    "python": "py",
    "javascript": "jsx",
    "typescript": "ts",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "c": "c",
    "cpp": "cpp",
    "csharp": "cs",
    "ruby": "rb",
    "php": "php",
    "kotlin": "kt",
    "yaml": "yml",
    "toml": "toml",
    "markdown": "md",
    "shell": "sh",
    "sql": "sql",
    "terraform": "tf",
    "make": "mk",
    "vue": "vue",
    "directives": "go",
}
GRAMMARS = ["python", "javascript", "go", "rust", "java", "c", "csharp", "ruby", "php", "kotlin"]


def tour(language, version=2):
    return File(f"tour.{TOURS[language]}", (HERE / "tours" / f"{language}.txt").read_bytes(), version)


def fingerprints_of_tour(language, version):
    """Those of the file, of all its lines as a passage, and of every symbol."""
    file = tour(language, version)
    whole, lines = Target(file.path), Target(file.path, lines=(1, file.line_count))
    assert not file.outline.broken
    taken = {whole: whole_files.take(whole, file), lines: passages.take(lines, file)}
    for symbol in file.outline.symbols.values():
        target = Target(file.path, symbol.name)
        taken[target] = symbols.take(target, file, file.outline, symbol)
    return {str(target): str(fingerprint) for target, fingerprint in taken.items()}


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.target)
def test_a_sample_has_the_fingerprint_that_records_already_hold(story, sample):
    anchor = story.pin(sample.target, {sample.target.partition(":")[0]: sample.source})

    assert anchor.fingerprint == V2["samples"][sample.target]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.target)
def test_a_stored_v1_fingerprint_is_judged_as_it_always_was(story, sample):
    path, stored = sample.target.partition(":")[0], Anchor(sample.target, None, V1["samples"][sample.target])
    old, new = sample.edits[0]
    states = []
    for files in (
        {path: sample.reformatted},
        {path: new.join(sample.source.rsplit(old, 1))},
        {path: None, f"lib/{path}": sample.reformatted},
    ):
        story.edit(files)
        states.append(story.code.verify(stored).state)

    assert states == ["fresh", "changed", "moved"]


@pytest.mark.parametrize(
    ("language", "version"), [(name, 1) for name in TOURS if name in V1] + [(name, 2) for name in TOURS]
)
def test_a_tour_has_the_names_and_fingerprints_that_records_already_hold(language, version):
    assert fingerprints_of_tour(language, version) == (V1 if version == 1 else V2)[language]


@pytest.mark.parametrize("language", GRAMMARS)
def test_every_kind_of_node_that_has_a_rule_is_still_in_the_grammar(language):
    module = import_module(f"holdfast.anchors.languages.{language}")
    grammars = [value for value in vars(module).values() if isinstance(value, Grammar)]
    tables = grammars[0]

    for kind in {*tables.rules, *tables.rules_since_v2, *tables.definers, *tables.barren, tables.imports} - {""}:
        assert any(grammar.language.id_for_node_kind(kind, True) for grammar in grammars), kind
