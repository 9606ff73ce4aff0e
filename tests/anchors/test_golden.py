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
from tests.anchors.samples import SAMPLES

HERE = Path(__file__).parent
GOLDEN = json.loads((HERE / "golden.json").read_text(encoding="utf-8"))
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
}
GRAMMARS = ["python", "javascript", "go", "rust", "java", "c", "csharp", "ruby", "php", "kotlin"]


def fingerprints_of_tour(language):
    """Those of the file, of all its lines as a passage, and of every symbol."""
    file = File(f"tour.{TOURS[language]}", (HERE / "tours" / f"{language}.txt").read_bytes())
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

    assert anchor.fingerprint == GOLDEN["samples"][sample.target]


@pytest.mark.parametrize("language", TOURS)
def test_a_tour_has_the_names_and_fingerprints_that_records_already_hold(language):
    assert fingerprints_of_tour(language) == GOLDEN[language]


@pytest.mark.parametrize("language", GRAMMARS)
def test_every_kind_of_node_that_has_a_rule_is_still_in_the_grammar(language):
    module = import_module(f"holdfast.anchors.languages.{language}")
    grammars = [value for value in vars(module).values() if isinstance(value, Grammar)]
    tables = grammars[0]

    for kind in {*tables.rules, *tables.definers, *tables.barren, tables.imports} - {""}:
        assert any(grammar.language.id_for_node_kind(kind, True) for grammar in grammars), kind
