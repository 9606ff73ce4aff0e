"""A host's side of the hook protocol."""

import json
import uuid

from holdfast.hosts.registry import all_hosts

AUTH = "def refresh_token():\n    return 1\n\n\ndef sign_out():\n    return None\n"
REASON = "A refresh inside a snapshot write deadlocked the store."


class Chat:
    """One conversation. Each event runs the real program, and gives back what the model would be told."""

    def __init__(self, repo, host="claude", *flags, **common):
        self.repo, self.host, self.flags = repo, host, flags
        self.common = {"session_id": str(uuid.uuid4()), "cwd": str(repo.root), **common}

    def reply(self, moment, env=None, **details):
        name = next((name for name, each in all_hosts()[self.host].events.items() if each == moment), moment)
        event = {"hook_event_name": name, **self.common, **details}
        done = self.repo.cli("hook", self.host, *self.flags, stdin=event, env=env)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    def send(self, moment, **details):
        reply = self.reply(moment, **details)
        return reply.get("additional_context") or reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def start(self, source="startup"):
        return self.send("start", source=source)

    def prompt(self, text):
        return self.send("prompt", prompt=text)

    def read(self, path):
        return self.send("tool", tool_name="Read", tool_input={"file_path": str(self.repo.root / path)})

    def edit(self, path, content):
        return self.send("tool", tool_name="Edit", tool_input={"file_path": str(self.repo.write(path, content))})

    def shell(self, command):
        return self.send("tool", tool_name="Bash", tool_input={"command": command})


def fact(title, body="It was measured.", *anchors, **fields):
    return {"kind": "fact", "title": title, "body": body, "anchors": list(anchors), "sources": ["#1"], **fields}
