"""The language of a file, from its name or its `#!` line."""

import re

from holdfast.anchors.fingerprint import VERSION

# Each name is a module of `languages`, with a function `read(source, extension)`. Code is followed within one language.
_EXTENSIONS = {
    "python": "py pyi pyw",
    "javascript": "js jsx mjs cjs ts mts cts tsx",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "c": "c h cc cpp cxx c++ hh hpp hxx h++ ipp inl",
    "csharp": "cs",
    "ruby": "rb rake gemspec",
    "php": "php phtml",
    "kotlin": "kt kts",
    "keys": "json jsonc toml yaml yml",
    "markdown": "md mdx markdown",
}
_SINCE_V2 = {
    "shell": "sh bash zsh ksh",
    "sql": "sql",
    "terraform": "tf tfvars tofu hcl",
    "make": "mk makefile gnumakefile",
    "components": "vue svelte",
    "notebook": "ipynb",
}
_V1_LANGUAGES = {extension: language for language, known in _EXTENSIONS.items() for extension in known.split()}
_LANGUAGES = _V1_LANGUAGES | {
    extension: language for language, known in _SINCE_V2.items() for extension in known.split()
}
# Names that say their type first: `Dockerfile.dev`, `.env.local`.
_STEMS = {"dockerfile": "dockerfile", "containerfile": "dockerfile", "makefile": "makefile", ".env": "env"}
_INTERPRETERS = {
    "python": "py",
    "node": "js",
    "ruby": "rb",
    **dict.fromkeys(("sh", "bash", "dash", "ksh", "zsh"), "sh"),
}


def extension_of(path: str) -> str:
    """The lower-case end of a file's name after its last dot, or all of a name such as `Makefile`."""
    return path.rpartition("/")[2].rpartition(".")[2].lower()


def type_of(path: str, source: bytes = b"", version: int = VERSION) -> str:
    """The extension that a file is read by: its own, or the one that its name's start or its `#!` line implies."""
    extension, name = extension_of(path), path.rpartition("/")[2].lower()
    if version == 1 or extension in _LANGUAGES:
        return extension
    if source.startswith(b"#!"):
        words = re.findall(
            r"(?<=[/ ])([a-z]+)[\d.]*(?!\S)", source[:200].partition(b"\n")[0].decode("ascii", "replace")
        )
        extension = next((_INTERPRETERS[word] for word in words if word in _INTERPRETERS), extension)
    return _STEMS.get(name[:1] + name[1:].partition(".")[0], extension)


def language_of(path: str, source: bytes = b"", version: int = VERSION) -> str | None:
    """The language that a file's name or first line promises, if there is a reader for it."""
    return (_V1_LANGUAGES if version == 1 else _LANGUAGES).get(type_of(path, source, version))
