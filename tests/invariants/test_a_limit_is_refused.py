"""`benchmarks.reliability.limits` times the same cases."""

import json

import pytest

from holdfast import HoldfastError
from holdfast.formats.payload import load_json
from holdfast.model.limits import BATCH_BYTES, JSON_VALUES, NESTING, PAYLOAD_BYTES
from tests.invariants.harness.limits import EXCESSES


@pytest.mark.parametrize("name", EXCESSES)
def test_input_past_a_limit_is_refused_within_a_gibibyte(repo, name):
    cost = EXCESSES[name].run(repo)

    assert EXCESSES[name].is_refused(cost), cost.output[-1000:]
    assert repo.git("status", "--porcelain") == ""


def test_input_at_a_limit_is_taken():
    assert len(load_json(b'"' + b"x" * (PAYLOAD_BYTES - 2) + b'"')) == PAYLOAD_BYTES - 2
    assert load_json(b"[" * NESTING + b"]" * NESTING)


def test_commas_and_quotes_in_text_are_not_values():
    text = '",{[\\' * JSON_VALUES

    assert load_json(json.dumps([text]).encode(), limit=BATCH_BYTES) == [text]
    with pytest.raises(HoldfastError, match="more than 4,000,000 values"):
        load_json(b"[" + b"0," * JSON_VALUES + b"0]", limit=BATCH_BYTES)
