from tests.hooks.chat import REASON, fact


def test_a_prompt_that_is_clearly_about_a_record_brings_it_once(record, chat):
    said = chat.prompt("Can the token refresh go inside the snapshot write?")

    assert f"[{record.id}]" in said and REASON in said
    assert chat.prompt("So, token refresh and snapshot writes?") == chat.read("src/auth.py") == ""


def test_other_prompts_bring_nothing(repo, record, chat):
    repo.add([fact("Continue", "Continue after a retry."), fact("Yes", "Yes, go ahead.")])
    repo.ingest(mode="keyword")

    for prompt in ("yes", "Continue.", "Yes, go ahead!", "", "Make the checkout button teal", "Write a haiku"):
        assert chat.prompt(prompt) == ""


def test_at_most_three_records_come_however_often_it_is_asked(repo, chat):
    repo.add([fact(f"Invoice rounding in region {number}", f"Invoices round at step {number}.") for number in range(9)])
    repo.ingest(mode="keyword")

    assert chat.prompt("How does invoice rounding work?").count("\n- [") == 3
    assert chat.prompt("How does invoice rounding work?") == ""


def test_a_file_attached_to_a_prompt_counts_as_read(record, chat):
    assert f"[{record.id}]" in chat.prompt("Tidy @src/auth.py, please")
    assert chat.read("src/auth.py") == ""
