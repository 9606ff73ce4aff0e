"""A seeded slice of `benchmarks.reliability.parsers`."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holdfast import HoldfastError
from holdfast.hooks.events import read_event
from holdfast.hooks.touches import touched_files
from holdfast.hosts.registry import all_hosts
from tests.invariants.harness.parsers import PARSERS, furnish, within

HOSTS = list(all_hosts().values())
KEYS = ["cwd", "prompt", "tool_name", "tool_input", "status", "workspace_roots", "command", "file_path", "paths"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=8) | st.sampled_from(["Bash", "Read", "Edit"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=8,
)


@pytest.mark.parametrize("name", PARSERS)
def test_any_text_gives_a_result_or_a_refusal(world, name):
    parser, memory = PARSERS[name], furnish(world)

    @settings(max_examples=60)
    @given(st.lists(st.sampled_from(parser.pieces) | st.text(max_size=3), min_size=1, max_size=14).map("".join))
    def holds(text):
        with within(10):
            parser.holds(text, memory)

    holds()


@pytest.mark.parametrize(
    ("name", "unit"), [("chunking", "`"), ("chunking", " "), ("query building", "a_"), ("anchor targets", "*a")]
)
def test_one_piece_repeated_to_the_limit_is_no_hang(world, name, unit):
    memory = furnish(world)

    with within(20):
        PARSERS[name].holds(PARSERS[name].repeated("a", unit), memory)


@given(st.sampled_from(HOSTS), st.dictionaries(st.sampled_from(KEYS), VALUES) | st.binary(max_size=20))
def test_an_event_of_any_shape_is_read_or_refused(host, payload):
    data = payload if isinstance(payload, bytes) else json.dumps(payload | {"hook_event_name": "PostToolUse"}).encode()
    try:
        event = read_event(host, data)
    except HoldfastError as error:
        assert error.code == "INVALID_INPUT"
    else:
        assert all(path.startswith("/") for path in touched_files(event.tool, event.tool_input, "/project"))
