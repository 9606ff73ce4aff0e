"""Comments that a compiler, a runtime or a build tool obeys. They are code. Those for linters and editors are not."""

import re
from typing import NamedTuple

_ALONE = rb"(?<!\S)(?<!\S )"
_SHEBANG = rb"\A#!(?!\[).*"
_CGO = rb"""(?:(?<![^\n])(?://.*\n|(?!))++|/\*(?:(?!\*/)[\s\S]|(?!))*+\*/\n)(?=import "C")"""
_CODING = rb"#[ \t]*(?:-\*-.*|vim:.*)?(?:file)?(?:en)?coding[:=][ \t]*+(?!(?i:utf-?8))[-\w.]+(?= *(?:-\*-|:)?\n)"

# By language or extension. These are about their whole file,
_OF_A_FILE = {
    "python": _CODING + rb"|# /// [\w-]+\n(?:#(?: .*)?\n)+?# ///|# ?(?:cython|distutils): *\w+ *=.*",
    "ruby": _CODING + rb"|\b(?:frozen[_-]string[_-]literal|shareable_constant_value): *\w+",
    "go": _ALONE + rb"(?://go:(?:build|generate|debug) .*|// ?\+build .*)|" + _CGO,
    "javascript": rb"/// *<(?:reference|amd-).*|@jsx\w* +[^\s*]+|@(?:flow|ts-nocheck|ts-check)\b"
    rb"|@(?:jest|vitest)-environment[^\n*]*",
    "java kotlin": _ALONE + rb"//(?:DEPS|JAVA|SOURCES|REPOS|JAVA_OPTIONS) .*",
    "sql": rb"(?i:-- *(?:\+goose|\+migrate|migrate:|atlas:|flyway:|liquibase formatted|changeset \S+:|precondition|!ups"
    rb"|!downs|:name |(?-i:name): *\w+(?: +:\w+|[!^$#*<(]|(?= *\n))|depends:|no-transaction).*+)"
    rb"|--rollback .*|--> statement-breakpoint|--\+.*|/\*(?:\+|M?!)[\s\S]*?\*/",
    "dockerfile": rb"(?i:# *(?:syntax|escape|check) *=.*)",
    "shell": rb"#(?:SBATCH|PBS|BSUB|\$) +-.*|#compdef .*|### BEGIN INIT INFO(?:\n#.*)+",
    "yaml yml": rb"(?<![^\n])(?:#cloud-config|# @package .*)|#@.*",
    "ps1 psm1": rb"(?i:#requires +-.*)",
    "conf": rb"#include(?:dir)? .*",
    "swift": rb"// ?swift-tools-version.*",
    "scala sc": rb"//> using .*",
    "lua": rb"--!\w+",
    "r": rb"#' *@(?:export|import|useDynLib).*",
    "html htm xml components": rb"<!--(?:\[if |#[a-z]+ | /?ko\b)[\s\S]*?-->",
}
# and these about the code that they are in or just above.
_OF_CODE = {
    "go": _ALONE + rb"(?://(?:go:\w+|export |extern |line \S+:\d).*|// ?\+[a-z][\w.-]*(?:[:=].*|(?=\n)))",
    "javascript": rb"[@#]__(?:PURE|NO_SIDE_EFFECTS|INLINE|NOINLINE)__|\bwebpack[A-Z]\w+:[^\n*]*"
    rb"|@(?:vite-ignore|ts-ignore|ts-expect-error|ngInject)\b|@(?:deno|ts)-types.*",
    "php": rb"@(?:[A-Z]\w*\\[\w\\]+|[A-Z][a-z]\w*(?=\())"
    rb"(?:\((?:[^()/]|/(?<!\*/)|\([^()]*\)|(?!))*+\))?|@dataProvider +\w+",
}


class Directive(NamedTuple):
    """Text that is a directive if it begins in a comment."""

    start: int
    text: bytes
    is_of_file: bool

    @property
    def lines(self) -> list[bytes]:
        """A token for each of its lines, whatever their spacing."""
        return [b"#" + b" ".join(line.lstrip(b"#/-* \t").split()) for line in self.text.rstrip().split(b"\n")]


def applies_to_code(language: str) -> bool:
    """Whether any directive of a language can be part of a symbol."""
    return language in _OF_CODE


def find(language: str, source: bytes) -> list[Directive]:
    """What looks like a directive, in order. The caller knows which of them are in comments."""
    of_file = [_SHEBANG, *(pattern for names, pattern in _OF_A_FILE.items() if language in names.split())]
    pattern = b"(%s)|%s" % (b"|".join(of_file), _OF_CODE.get(language, rb"(?!)"))
    return [Directive(match.start(), match[0], bool(match[1])) for match in re.finditer(pattern, source)]
