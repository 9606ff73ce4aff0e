import pytest

from holdfast.working.corrections import corrects_or_settles


@pytest.mark.parametrize(
    "prompt",
    [
        "From now on, run the migrations with the wrapper.",
        "Thanks. We never commit generated clients.",
        "No — the cache is keyed by tenant.",
        "That’s not what I meant.",
        "Always pin the base image.",
    ],
)
def test_a_rule_or_a_plain_correction_counts_in_any_turn(prompt):
    assert corrects_or_settles(prompt, is_first=True)


@pytest.mark.parametrize("prompt", ["Don't touch the lock file.", "The id must stay a string.", "We tried that once."])
def test_pushing_back_counts_only_in_a_reply(prompt):
    assert corrects_or_settles(prompt, is_first=False) and not corrects_or_settles(prompt, is_first=True)


@pytest.mark.parametrize(
    "prompt",
    [
        "Should we always retry?",
        "Never mind, go ahead with the rename.",
        "No tests ran, can you look",
        "It prints this:\n```\nValueError: the port must be a number\n```",
        "> you must never do this\nExplain that line.",
        "",
    ],
)
def test_questions_quotations_and_code_do_not_count(prompt):
    assert not corrects_or_settles(prompt, is_first=False)
