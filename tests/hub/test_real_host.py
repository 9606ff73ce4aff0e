import os
import shutil

import pytest

from tests.real_hosts.programs import Claude


@pytest.mark.host
def test_claude_code_with_no_checkout_searches_the_hub_as_the_manual_sets_it_up(hub, tmp_path):
    if not shutil.which("claude"):
        (pytest.fail if os.environ.get("HOLDFAST_TEST_ALL") else pytest.skip)("claude is not on PATH")
    hub.index(
        hub.repository("payments", {"tls.md": "# TLS\n\nThe walrus certificate expired.\n\n## Cure\n\nRotate it.\n"})
    )
    (tmp_path / "empty").mkdir()
    claude = Claude(tmp_path / "empty", tmp_path / "state", {})
    header = f"Authorization: Bearer {hub.token('payments')}"
    claude.manage("mcp", "add", "--transport", "http", "holdfast", f"{hub.serve().url}/mcp", "--header", header)

    model = claude.run("Go on", claude.tool("search", query="certificate"), claude.tool("read", id="payments:tls.md"))

    assert "repository `payments`" in model.seen(1)
    assert ("Rotate it." in model.seen(1), "Rotate it." in model.seen(2)) == (False, True)
