"""Shell completion scripts. They hold the whole word list, so a Tab starts no process."""

from holdfast.cli import commands
from holdfast.cli.options import common_options, options
from holdfast.ops.catalog import ALIASES

_BASH = """\
_holdfast() {{
    local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD-1]}} command= words=
    if [ "$COMP_CWORD" -gt 1 ]; then command=${{COMP_WORDS[1]}}; fi
    local at
    for ((at = 2; at < COMP_CWORD; at++)); do
        case "$command ${{COMP_WORDS[at]}}" in {pairs}) command="$command ${{COMP_WORDS[at]}}" ;; *) break ;; esac
    done
    case "$command:$previous" in
{cases}
    esac
    COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _holdfast holdfast"""
_ZSH = "autoload -Uz compinit bashcompinit\n(( $+functions[compdef] )) || compinit\nbashcompinit\n"


def script(shell: str) -> str:
    """The completion script for bash, zsh or fish."""
    following, values = _vocabulary()
    if shell == "fish":
        return _fish(following, values)
    cases = [f'"{name}:{flag}") words="{" ".join(words)}" ;;' for (name, flag), words in values.items()]
    cases += [f'"{name}:"*) words="{" ".join(words)}" ;;' for name, words in following.items()]
    pairs = "|".join(f'"{name}"' for name in following if " " in name)
    bash = _BASH.format(pairs=pairs, cases="\n".join(" " * 8 + case for case in cases))
    return _ZSH + bash if shell == "zsh" else bash


def _vocabulary() -> tuple[dict[str, list[str]], dict[tuple[str, str], list[str]]]:
    """The words that may follow each command, and the values of each flag that takes one."""
    operations = {name: operation for _, group in commands.groups() for name, operation in group.items()}
    operations |= {alias: operations[name] for alias, name in ALIASES.items() if name in operations}
    following: dict[str, list[str]] = {"": [*dict.fromkeys(name.split()[0] for name in operations), "--help"]}
    values = {}
    for name, operation in operations.items():
        words = following.setdefault(name, [])
        for option in (*options(operation), *common_options(operation)):
            words += option.choices if option.positional else option.flags[:1]
            if not option.positional and not option.is_switch:
                values[name, option.flags[0]] = option.choices
        parts = name.split()
        for length in range(1, len(parts)):
            if parts[length] not in (earlier := following.setdefault(" ".join(parts[:length]), [])):
                earlier.append(parts[length])
    return following, values


def _fish(following: dict[str, list[str]], values: dict[tuple[str, str], list[str]]) -> str:
    lines = []
    for name, words in following.items():
        seen = "; and ".join(f"__fish_seen_subcommand_from {word}" for word in name.split())
        start = f"complete -c holdfast -n '{seen or '__fish_use_subcommand'}'"
        for word in words:
            if not word.startswith("--"):
                lines.append(f"{start} -f -a {word}")
            elif choices := values.get((name, word)):
                lines.append(f"{start} -l {word[2:]} -x -a '{' '.join(choices)}'")
            else:
                lines.append(f"{start} -l {word[2:]}" + " -r" * ((name, word) in values))
    return "\n".join(lines)
