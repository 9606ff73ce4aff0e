"""The programs that a shell script runs, also behind `sudo`, `sh -c`, `uv run` and their kin."""

import posixpath
from collections.abc import Iterator

from holdfast.formats.shell import commands

SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell"))
_DEEPEST = 8
_KEYWORDS = frozenset(("{", "!", "if", "then", "elif", "else", "do", "while", "until"))
_UV = "--with --with-requirements --with-editable --from --python -p --project --directory --package --group --extra"
_DOCKER = "-e --env -u --user -w --workdir -v --volume -p --name --env-file --network --platform --entrypoint"
# What runs the command that follows it, and those of its options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("command", "builtin", "nohup", "setsid", "source", ".", "busybox", "corepack", "winpty"), ""),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "rye run", "bundle exec"), ""),
    **dict.fromkeys(("npx", "bunx", "pnpx", "npm exec", "pnpm dlx", "yarn dlx", "bun x"), "-p --package"),
    **dict.fromkeys(("pnpm exec", "yarn exec", "yarn run", "yarn", "bun run", "deno run", "tsx", "ts-node"), ""),
    **dict.fromkeys(("uv run", "uvx", "uv tool run"), f"{_UV} --env-file --index"),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run", "pixi run"), "-n --name -p --prefix -e"),
    **dict.fromkeys(("docker exec", "docker run", "docker compose exec", "docker compose run"), _DOCKER),
    **dict.fromkeys(("sudo", "doas"), "-u --user -g --group -h -p -C -D"),
    **dict.fromkeys(SHELLS, "-o -O -euo -eo"),
    **dict.fromkeys(("python", "py", "pypy"), "-W -X"),
    **dict.fromkeys(("node", "ruby", "perl"), "-r --require --import -I"),
    "pipx run": "--spec --python",
    "env": "-u --unset -C --chdir",
    "cross-env": "",
    "exec": "-a",
    "time": "-f -o",
    "timeout": "-s --signal -k --kill-after",
    "nice": "-n",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "watch": "-n",
    "xargs": "-I -n -P -L -d -a -s -E",
}
# These take one operand, such as a duration or a container, before the command.
_WITH_OPERAND = ("timeout", "docker")
# With one of these options, what follows is looked up, checked, or code in another language.
_NOT_RUN = {
    **dict.fromkeys(("node", "ruby", "perl"), "-e --eval -p -c --check -pe -ne"),
    **dict.fromkeys(("python", "py", "pypy"), "-c -"),
    **dict.fromkeys(SHELLS, "-n -s"),
    "command": "-v -V",
    "sudo": "-l",
}
# The options before a subcommand that take a value.
_GLOBAL_OPTIONS = {
    **dict.fromkeys(("kubectl", "helm"), "-n --namespace --context --kube-context --kubeconfig"),
    **dict.fromkeys(("npm", "pnpm", "yarn"), "--prefix -w --workspace -C --dir --filter -F --cwd"),
    "git": "-C -c --git-dir --work-tree",
    "make": "-C -f",
    "docker": "-H --host -c --context",
    "aws": "--profile --region",
    "uv": "--directory --project",
    "poetry": "-C --directory",
    "cargo": "-C -Z --config --color",
    "gh": "-R --repo",
    "pip": "--python --proxy --log --cache-dir --timeout",
}


def invocations(script: str) -> list[list[list[str]]]:
    """Each command of a script, in every form from the outside in: `sudo make -s all`, `make -s all`, `make all`.

    A program that is given by a path has that path from where the script starts.
    """
    return list(_invocations(script, "", 0))


def program_name(word: str) -> str:
    """A program without its folder, its version, or the ending that it has on Windows."""
    name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe").removesuffix(".cmd")
    name = name[:1] + name[1:].partition("@")[0]
    return bare if (bare := name.rstrip("0123456789.")) in ("python", "pypy", "pip") else name


def layers(words: list[str]) -> Iterator[list[str]]:
    """A command from its program on, then each that it runs in turn: `sudo env make`, `env make`, `make`."""
    words = _from_program(words)
    for _ in range(_DEEPEST):
        if words:
            yield words
            words = _wrapped(program_name(words[0]), words)


def subcommand(words: list[str]) -> list[str]:
    """A command's words after its program and the options that come before a subcommand."""
    return _after_options(words[1:], _GLOBAL_OPTIONS.get(program_name(words[0]), ""))


def inner_script(words: list[str], stdin: str = "") -> str:
    """The script that `eval` or a shell is given, with `-c` or on its stdin."""
    if words[0] == "eval":
        return " ".join(words[1:])
    if program_name(words[0]) not in SHELLS:
        return ""
    rest = _after_options(words[1:], _WRAPPERS["sh"])
    options = words[1 : len(words) - len(rest)]
    letters = "".join(word[1:] for word in options if word[:1] == "-" and word[1:].islower() and word[1] != "-")
    if "c" in letters or "-command" in map(str.lower, options):
        return rest[0] if rest else stdin
    return stdin if "-n" not in options and (not rest or "-s" in options) else ""


def _invocations(script: str, folder: str, depth: int) -> Iterator[list[list[str]]]:
    variables: dict[str, str] = {}
    outer: list[str] = []
    for command in commands(script):
        words = _from_program(command.words)
        if not words or words[0] == "export":
            variables.update(word.partition("=")[::2] for word in command.words if _is_assignment(word))
        elif words[0].startswith("$"):
            words = [*variables.get(words[0].strip("${}"), words[0]).split(), *words[1:]]
        if words[1:] and words[0] in ("cd", "pushd"):
            folder = posixpath.join(folder, words[-1])
        forms = list(_forms(words))
        if forms and depth < _DEEPEST and (inner := inner_script(forms[-1], command.input)):
            yield from ([*forms, *each] for each in _invocations(inner, folder, depth + 1))
        elif forms:
            yield [[posixpath.join(folder, first) if "/" in first else first, *rest] for first, *rest in forms]
        if command.end == "(":
            outer.append(folder)
        elif command.end == ")" and outer:
            folder = outer.pop()


def _forms(words: list[str]) -> Iterator[list[str]]:
    for _ in range(_DEEPEST):
        if not words:
            return
        yield words
        program = program_name(words[0])
        if program not in _WRAPPERS or program in _GLOBAL_OPTIONS:
            rest = subcommand(words)
            if program == "find" and (found := {"-exec", "-execdir"}.intersection(words)):
                words = words[min(map(words.index, found)) + 1 :]
                continue
            if program in _GLOBAL_OPTIONS or all(map(_stands_alone, words[1 : len(words) - len(rest)])):
                yield (words := [words[0], *rest])
        words = _wrapped(program, words)


def _stands_alone(option: str) -> bool:
    """Whether the word after an unknown program's option is likely to be a subcommand. After `-k`, it is a value."""
    return "=" in option or (option.startswith("--") and option not in ("--", "--help", "--version"))


def _wrapped(program: str, words: list[str]) -> list[str]:
    """The command that a wrapper runs, if this is one."""
    for length in (3, 2, 1):
        if (wrapper := " ".join([program, *words[1:length]])) in _WRAPPERS and len(words) > length:
            rest = _after_options(words[length:], _WRAPPERS[wrapper])
            options = words[length : len(words) - len(rest)]
            if set(options).intersection(_NOT_RUN.get(program, "").split()) or inner_script(words):
                return []
            return _from_program(rest[program in _WITH_OPERAND :])
    return []


def _after_options(words: list[str], with_value: str) -> list[str]:
    at, valued = 0, with_value.split()
    while at < len(words) and words[at].startswith(("-", "+")):
        at += 2 if words[at] in valued else 1
    return words[at:]


def _from_program(words: list[str]) -> list[str]:
    start = next((at for at, word in enumerate(words) if word not in _KEYWORDS and not _is_assignment(word)), None)
    return [] if start is None else words[start:]


def _is_assignment(word: str) -> bool:
    return "=" in word and word.partition("=")[0].isidentifier()
