"""The functions of a package according to parsers that Holdfast does not use."""

import ast
import copy
import json
import subprocess
from pathlib import Path

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx")


def functions(folder: Path) -> dict[str, tuple[str, ...]]:
    """Each function's target, with a description of each of its definitions that leaves out its name."""
    found = {}
    for file in sorted(folder.rglob("*.py")):
        for name, node in _python_functions(ast.parse(file.read_bytes()), ""):
            target = f"{file.relative_to(folder).as_posix()}::{name}"
            found[target] = (*found.get(target, ()), _python_shape(node))
    scripts = [file.relative_to(folder).as_posix() for file in sorted(folder.rglob("*")) if file.suffix in _SCRIPTS]
    if scripts and not found:  # A Python package may carry a script or two.
        command = ["node", Path(__file__).with_name("judge.cjs"), folder, *scripts]
        for path, named in json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout).items():
            found |= {f"{path}::{name}": tuple(shapes) for name, shapes in named.items()}
    return found


def _python_functions(node, scope):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield scope + child.name, child
        yield from _python_functions(child, f"{scope}{child.name}." if isinstance(child, _DEFINITIONS) else scope)


def _python_shape(function):
    function = copy.deepcopy(function)
    function.name = ""
    for node in ast.walk(function):
        if isinstance(node, _DEFINITIONS) and ast.get_docstring(node) is not None:
            del node.body[0]
        if isinstance(node, ast.Constant):
            node.kind = None
    return ast.dump(function)
