"""The language of a file, from its name."""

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
_LANGUAGES = {extension: language for language, known in _EXTENSIONS.items() for extension in known.split()}


def extension_of(path: str) -> str:
    """The lower-case end of a file's name after its last dot, or all of a name such as `Makefile`."""
    return path.rpartition("/")[2].rpartition(".")[2].lower()


def language_of(path: str) -> str | None:
    """The language that a file's name promises, if there is a reader for it."""
    return _LANGUAGES.get(extension_of(path))
