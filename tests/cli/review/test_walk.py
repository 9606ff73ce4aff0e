import os
import select
import subprocess
import sys

import pytest

termios = pytest.importorskip("termios")

PROMPT = "[q] quit > "
AUTH = "def refresh(token):\n    return token + 1\n"


class Terminal:
    """`holdfast review` on a real pseudo-terminal, with no declared actor."""

    def __init__(self, repo, **variables):
        self.master, slave = os.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "holdfast", "review"],
            cwd=repo.root,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=os.environ | {"NO_COLOR": "1"} | variables,
        )
        os.close(slave)

    def shows(self, ending=PROMPT):
        """What is printed until `ending`, or until the program ends if that is None."""
        output = b""
        while ending is None or not output.endswith(ending.encode()):
            assert select.select([self.master], [], [], 60)[0], output.decode()
            try:
                data = os.read(self.master, 65536)
            except OSError:
                data = b""
            if not data:
                assert ending is None, output.decode()
                break
            output += data
        return output.decode().replace("\r\n", "\n")

    def press(self, keys, ending=PROMPT):
        os.write(self.master, keys.encode())
        return self.shows(ending)

    def finish(self, keys):
        output = self.press(keys, None)
        assert self.process.wait(60) == 0, output
        return output


@pytest.fixture
def review(repo):
    opened = []

    def start(**variables):
        opened.append(Terminal(repo, **variables))
        return opened[-1]

    yield start
    for terminal in opened:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.master)


def propose(repo, title, body="It is so.", **fields):
    return repo.agent.propose(kind="fact", title=title, body=body, sources=["#412"], **fields).records[0].id


def add(repo, title, body="It is so.", **fields):
    return repo.add(kind="fact", title=title, body=body, **fields).records[0].id


def editor(tmp_path, old, new):
    script = tmp_path / "editor.py"
    script.write_text(
        f"import sys, pathlib\np = pathlib.Path(sys.argv[1])\np.write_text(p.read_text().replace({old!r}, {new!r}))"
    )
    return {"VISUAL": f'"{sys.executable}" "{script}"'}


def test_one_key_each_approves_rejects_and_skips(repo, review):
    for title in ("Retries are capped", "Logs rotate daily", "Vite builds the pages"):
        propose(repo, title)
    first, second, third = (record.id for record in repo.inbox().records)
    terminal = review()

    assert f"1/3 New record {first} by agent:test on main" in terminal.shows()
    assert f"2/3 New record {second}" in terminal.press("a")
    terminal.press("r", "(optional): ")
    assert f"3/3 New record {third}" in terminal.press("Déjà vu.\n")
    assert "1 approved, 1 rejected, 1 skipped." in terminal.finish("s")

    assert [repo.show(each).record.status for each in (first, second, third)] == ["active", "rejected", "candidate"]
    assert repo.show(second).record.reason == "Déjà vu."


def test_a_replacement_shows_its_sources_flags_neighbours_diff_and_code(repo, review):
    repo.commit({"auth.py": AUTH})
    old = add(repo, "The API listens on 7100")
    other = add(repo, "The API listens on TCP only")
    propose(repo, "The API listens on 7200", "As discussed above.", supersedes=[old], anchors=["auth.py::refresh"])
    repo.write("auth.py", AUTH.replace("+ 1", "+ 2"))

    screen = review().shows()

    for part in (
        "source: #412",
        "LEANS_ON_CONVERSATION",
        other,
        "-The API listens on 7100",
        "+The API listens on 7200",
    ):
        assert part in screen
    assert "auth.py::refresh: changed" in screen and "+    return token + 2" in screen


def test_a_candidate_is_edited_moved_to_another_scope_and_approved(repo, review, tmp_path):
    candidate = propose(repo, "Retries are capped", "At three.")
    terminal = review(**editor(tmp_path, "three", "five"))
    terminal.shows()

    assert "| At five." in terminal.press("e")
    assert "in scope global" in terminal.press("m")
    assert "in scope local" in terminal.press("m")
    terminal.finish("a")

    record = repo.show(candidate).record
    assert (record.status, record.scope, record.body) == ("active", "local", "At five.")


def test_hidden_characters_are_spelled_out_and_a_body_cannot_pose_as_the_screen(repo, review):
    propose(repo, "Run\u200b the tests", "Safe\u202e text\U000e0041.\n== 2/2 New record")

    screen = review().shows()

    assert "Run<U+200B> the tests" in screen and "Safe<U+202E> text<U+E0041>." in screen
    assert screen.isascii() and "\n== 2/2" not in screen


@pytest.mark.parametrize("leave", ["q", "\x04"])
def test_arrows_and_unknown_keys_decide_nothing_and_leaving_restores_the_terminal(repo, review, leave):
    candidate = propose(repo, "Retries are capped")
    terminal = review()
    terminal.shows()

    assert "Stopped" in terminal.finish("\x1b[A\x1bOA\x1b[1;5A\nzé" + leave)

    assert repo.show(candidate).record.status == "candidate"
    assert termios.tcgetattr(terminal.master)[3] & (termios.ECHO | termios.ICANON) == termios.ECHO | termios.ICANON


def test_a_candidate_from_another_branch_needs_a_second_key(repo, review):
    candidate = propose(repo, "Retries are capped")
    repo.git("switch", "--quiet", "-c", "other")
    terminal = review()
    terminal.shows()

    assert "proposed on main" in terminal.press("a", "[y/n] ")
    terminal.finish("y")

    assert repo.show(candidate).record.status == "active"


def test_a_refusal_is_explained_and_the_walk_goes_on(repo, review):
    candidate = propose(repo, "Retries are capped")
    terminal = review()
    terminal.shows()
    repo.reject(candidate)

    assert "(CONFLICT)" in terminal.press("a")
    assert "1 skipped." in terminal.finish("s")


def test_stale_records_are_confirmed_superseded_and_archived(repo, review, tmp_path):
    repo.commit({"auth.py": AUTH})
    for title in ("Refresh is cheap", "Tokens are numbers", "Nothing is cached"):
        add(repo, title, "It adds 1 to the token.", anchors=["auth.py::refresh"])
    ids = [record.id for record in repo.list().records]
    repo.commit({"auth.py": AUTH.replace("+ 1", "+ 2")})
    terminal = review(**editor(tmp_path, "adds 1", "adds 2"))

    screens = [terminal.shows(), terminal.press("ac"), terminal.press("u")]
    terminal.finish("x")

    assert "-    return token + 1" in screens[0] and "+    return token + 2" in screens[0]
    shown = [next(each for each in ids if f"Stale record {each}" in screen) for screen in screens]
    assert [repo.show(each).record.status for each in shown] == ["active", "superseded", "archived"]
    assert [record.freshness for record in repo.check().records] == ["fresh", "fresh"]


def test_a_record_reported_as_wrong_is_corrected_and_the_report_closed(repo, review, tmp_path):
    record = add(repo, "The API listens on 7100")
    repo.agent.feedback(record, wrong=True, reason="The logs say 7200.")
    terminal = review(**editor(tmp_path, "7100", "7200"))

    assert "The logs say 7200." in terminal.shows()
    assert "warning" not in terminal.finish("u")

    assert [record.title for record in repo.list().records] == ["The API listens on 7200"]
    assert repo.inbox().records == []


def test_a_report_whose_code_changed_on_the_screen_is_shown_again_before_the_editor(repo, review, tmp_path):
    repo.commit({"auth.py": AUTH})
    record = add(repo, "A token grows by 1", anchors=["auth.py::refresh"])
    repo.agent.feedback(record, wrong=True, reason="It grows by more.")
    terminal = review(**editor(tmp_path, "by 1", "by 77"))
    terminal.shows()
    repo.commit({"auth.py": AUTH.replace("1", "77")})

    again = terminal.press("u")
    assert ("token + 77" in again, "What you typed" in again) == (True, False)
    assert repo.show(record).record.status == "active"
    assert "1 superseded" in terminal.finish("u")


def test_a_stale_document_is_confirmed(repo, review):
    repo.commit({"auth.py": AUTH, "docs/auth.md": "---\nanchors: [auth.py::refresh]\n---\nA token grows by 1.\n"})
    repo.check(fix=True)
    repo.commit({"auth.py": AUTH.replace("1", "2")})
    terminal = review()

    shown = terminal.shows()
    assert all(text in shown for text in ("Stale document docs/auth.md", "grows by 1.", "[c] confirm  [s] skip"))
    assert "1 confirmed" in terminal.finish("c")
    assert [each.freshness for each in repo.check().records] == ["fresh"]


def test_with_nothing_waiting_it_says_so(review):
    assert "Nothing to review" in review().finish("")


def test_an_agent_may_not_review_and_a_script_is_told_what_to_use(repo, review):
    terminal = review(CLAUDECODE="1")

    assert "NOT_PERMITTED" in terminal.shows(None)
    assert "holdfast inbox" in repo.json("review")["error"]["hint"]


def test_a_proposed_move_of_a_core_file_is_not_shown_as_a_deletion(repo, review):
    repo.core_write("style.md", text="Dates are UTC.\n")
    repo.agent.core_write("style.md", move_to="notes/style.md")

    shown = review().shows()

    assert "rename to notes/style.md" in shown
    assert "-Dates are UTC." not in shown


def test_a_proposal_that_changed_on_the_screen_is_shown_again(repo, review):
    candidate = propose(repo, "Retries are capped")
    terminal = review()
    terminal.shows()
    repo.edit(candidate, title="Retries are endless")

    assert "| Retries are endless" in terminal.press("a")
    assert repo.show(candidate).record.status == "candidate"
    assert "1 approved" in terminal.finish("a")


def test_a_key_typed_ahead_does_not_decide_the_next_one(repo, review):
    for title in ("Retries are capped", "Logs rotate daily"):
        propose(repo, title)
    terminal = review()
    terminal.shows()

    terminal.press("aa")
    assert "1 approved, 1 skipped." in terminal.finish("s")


def test_each_anchor_that_is_gone_is_asked_for(repo, review):
    repo.commit({"auth.py": AUTH + "\n\ndef revoke(token):\n    del token\n"})
    record = add(repo, "Tokens are numbers", anchors=["auth.py::refresh", "auth.py::revoke"])
    repo.commit({"auth.py": "class Tokens:\n    first = 0\n"})
    terminal = review()
    terminal.shows()

    assert "auth.py::refresh" in terminal.press("c", "anchor: ")
    assert "auth.py::revoke" in terminal.press("\n", "anchor: ")
    terminal.finish("auth.py::Tokens\n")
    assert [anchor.target for anchor in repo.show(record).record.anchors] == ["auth.py::Tokens"]
