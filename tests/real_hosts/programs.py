"""The real hosts' command-line programs, each run with its own state folder, a dummy key and no way out."""

import json
import os
import signal
import subprocess
from functools import partial
from pathlib import Path

from tests.real_hosts.scripted_model import ScriptedModel, ToolCall


class Program:
    """One host in one project. `read`, `edit`, `shell` and `tool` spell a call as that host's model would."""

    name: str
    full_context = 2_000_000

    def __init__(self, project: Path, state: Path, environment: dict[str, str]) -> None:
        self.project = project
        self.state = state / self.name
        self.state.mkdir(parents=True, exist_ok=True)
        self.environment = environment
        self.configure()

    def configure(self) -> None:
        """Write the user's settings, if the host needs any."""

    def install_for_user(self) -> None:
        """Run `holdfast install --user` where the host will run."""
        environment = self._sealed("") | self.prepare("", False)[1]
        command = ["holdfast", "install", self.name, "--user"]
        subprocess.run(command, cwd=self.project, env=environment, capture_output=True, check=True)

    def run(self, prompt: str, *script: ToolCall, resume: bool = False, killed: bool = False) -> ScriptedModel:
        """Have one conversation, or go on with the last, and give back what the model saw.

        With `killed`, the host and its children die at the end of the script, while it waits for the model.
        """
        with ScriptedModel(list(script)) as model:
            arguments, variables = self.prepare(model.url, resume)
            with subprocess.Popen(
                [self.name, *arguments, prompt],
                cwd=self.project,
                env=self._sealed(model.url) | variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                start_new_session=True,
            ) as process:
                kill = partial(os.killpg, process.pid, signal.SIGKILL)
                if killed:
                    model.before_done = kill
                try:
                    self.output = process.communicate(timeout=180)[0]
                finally:
                    if process.returncode is None:
                        kill()
        assert process.returncode == (-signal.SIGKILL if killed else 0) and not model.script, self.output
        return model

    def prepare(self, url: str, resume: bool) -> tuple[list[str], dict[str, str]]:
        raise NotImplementedError

    def _sealed(self, url: str) -> dict[str, str]:
        """No variable of the developer's reaches the host, and every other address goes to a proxy that refuses."""
        proxies = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "127.0.0.1"}
        scratch = self.state / "tmp"
        scratch.mkdir(exist_ok=True)
        basics = {"PATH": os.environ["PATH"], "HOME": str(self.state), "TMPDIR": str(scratch), "LANG": "C.UTF-8"}
        return basics | proxies | {name.lower(): value for name, value in proxies.items()} | self.environment


class Claude(Program):
    name = "claude"
    flags = ()

    def manage(self, *arguments):
        """Run one of its commands that needs no model."""
        with ScriptedModel() as model:
            environment = self._sealed(model.url) | self.prepare(model.url, False)[1]
            done = subprocess.run([self.name, *arguments], cwd=self.project, env=environment, capture_output=True)
        assert done.returncode == 0, done

    def prepare(self, url, resume):
        allowed = "Read,Edit,Bash,mcp__holdfast,mcp__plugin_holdfast_holdfast"
        arguments = ["--allowedTools", allowed, "--permission-mode", "acceptEdits", *self.flags]
        return [*arguments, *(["--continue"] if resume else []), "--print"], {
            "CLAUDE_CONFIG_DIR": str(self.state),
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_AUTH_TOKEN": "dummy",
            "MCP_CONNECT_TIMEOUT_MS": "60000",  # This model calls a tool sooner than a busy machine starts the server.
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def read(self, path):
        return ToolCall("Read", {"file_path": str(self.project / path)})

    def edit(self, path, old, new):
        return ToolCall("Edit", {"file_path": str(self.project / path), "old_string": old, "new_string": new})

    def shell(self, command):
        return ToolCall("Bash", {"command": command})

    def tool(self, name, **arguments):
        return ToolCall(f"mcp__holdfast__{name}", arguments)


class Codex(Program):
    name = "codex"

    def configure(self):
        (self.state / "config.toml").write_text(f"""
model = "gpt-5.5"
model_provider = "scripted"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
allow_login_shell = false
mcp_optional_startup_grace_ms = 0  # Wait for servers: this model calls a tool sooner than any real one.
analytics.enabled = false
feedback.enabled = false
projects.{json.dumps(str(self.project))}.trust_level = "trusted"

[features]
apps = false
plugins = false
daemon_auto_start = false
daemon_updates = false
""")

    def prepare(self, url, resume):
        provider = f'model_providers.scripted={{ name = "scripted", base_url = "{url}/v1", env_key = "SCRIPTED_KEY" }}'
        # The hooks are the ones that this test has just installed, and there is nobody to trust them in /hooks.
        arguments = [
            "-c",
            provider,
            "exec",
            "--dangerously-bypass-hook-trust",
            *(["resume", "--last"] if resume else []),
        ]
        return arguments, {"CODEX_HOME": str(self.state), "SCRIPTED_KEY": "dummy"}

    def read(self, path):
        return self.shell(f"sed -n '1,200p' {path}")

    def edit(self, path, old, new):
        return ToolCall("apply_patch", f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n")

    def shell(self, command):
        return ToolCall("exec_command", {"cmd": command})

    def tool(self, name, **arguments):
        return ToolCall(name, arguments, namespace="mcp__holdfast")


class Gemini(Program):
    name = "gemini"
    full_context = 900_000  # Past its window, it would give up instead of compressing.

    def configure(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        (self.state / ".gemini").mkdir(exist_ok=True)
        (self.state / ".gemini/settings.json").write_text(json.dumps(settings))

    def prepare(self, url, resume):
        arguments = ["--model", "gemini-2.5-flash", "--approval-mode", "yolo"]
        return [*arguments, *(["--resume", "latest"] if resume else []), "--prompt"], {
            "GEMINI_CLI_HOME": str(self.state),
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def read(self, path):
        return ToolCall("read_file", {"file_path": path})

    def edit(self, path, old, new):
        return ToolCall("replace", {"file_path": path, "instruction": "Edit.", "old_string": old, "new_string": new})

    def shell(self, command):
        return ToolCall("run_shell_command", {"command": command})

    def tool(self, name, **arguments):
        return ToolCall(f"mcp_holdfast_{name}", arguments)


class OpenCode(Program):
    name = "opencode"

    def prepare(self, url, resume):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
            "models": {"model": {"limit": {"context": 200_000, "output": 8_000}}},
        }
        settings = {"provider": {"scripted": provider}, "model": "scripted/model", "small_model": "scripted/model"}
        return ["run", *(["--continue"] if resume else [])], {
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings | {"share": "disabled", "autoupdate": False}),
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "npm_config_offline": "true",
        }

    def read(self, path):
        return ToolCall("read", {"filePath": str(self.project / path)})

    def edit(self, path, old, new):
        return ToolCall("edit", {"filePath": str(self.project / path), "oldString": old, "newString": new})

    def shell(self, command):
        return ToolCall("bash", {"command": command, "description": "Run it"})

    def tool(self, name, **arguments):
        return ToolCall(f"holdfast_{name}", arguments)


class Copilot(Program):
    name = "copilot"
    full_context = 127_000

    def prepare(self, url, resume):
        return [*(["--continue"] if resume else []), "--prompt"], {
            "COPILOT_HOME": str(self.state / "copilot-home"),
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_MODEL": "scripted",
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "128000",
            "COPILOT_ALLOW_ALL": "true",  # This also trusts the folder.
        }

    def read(self, path):
        return ToolCall("view", {"path": str(self.project / path)})

    def edit(self, path, old, new):
        return ToolCall("edit", {"path": str(self.project / path), "old_str": old, "new_str": new})

    def shell(self, command):
        return ToolCall("bash", {"command": command, "description": "Run it"})

    def tool(self, name, **arguments):
        return ToolCall(f"holdfast-{name}", arguments)
