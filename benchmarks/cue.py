"""How often the cue to propose a record fires, in conversations that settle a rule and in others.

    python -m benchmarks.cue GIT_DIR [--show]

GIT_DIR is a clone of vectorize-io/sde-bench. A conversation counts if any of the user's turns would get the cue.
"""

import argparse
import json
import subprocess
from pathlib import Path

from benchmarks.sets import print_row
from holdfast.working.corrections import corrects_or_settles

Turns = list[dict[str, str]]


def conversations(git_dir: Path) -> dict[str, list[Turns]]:
    def git(*arguments: str) -> str:
        return subprocess.run(["git", "-C", git_dir, *arguments], capture_output=True, check=True).stdout.decode()

    paths = git("ls-tree", "-r", "--name-only", "HEAD").splitlines()
    tasks = [json.loads(git("show", f"HEAD:{path}")) for path in paths if path.endswith("/tasks/main/task.json")]
    amended = [task["conversations"] for task in tasks if task["source"] == "conversation-amended"]
    return {
        "Settle a rule": [task["conversations"] for task in tasks if task["source"] == "conversation"],
        "Settle a rule, or amend it later": [turns for several in amended for turns in several],
        "Others": [decoy["turns"] for decoy in json.loads(git("show", "HEAD:gen/decoy_conversations.json"))],
    }


def cued_prompt(turns: Turns) -> str | None:
    prompts = [turn["text"] for turn in turns if turn["role"] == "user"]
    return next((text for at, text in enumerate(prompts) if corrects_or_settles(text, is_first=at == 0)), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("git_dir", type=Path)
    parser.add_argument("--show", action="store_true", help="print each prompt that gets the cue")
    arguments = parser.parse_args()
    print_row("Conversations", "Cued", "Of", heading=True)
    for name, group in conversations(arguments.git_dir).items():
        cued = list(filter(None, map(cued_prompt, group)))
        print_row(name, str(len(cued)), str(len(group)))
        for prompt in cued if arguments.show else ():
            print(f"    {prompt}")


if __name__ == "__main__":
    main()
