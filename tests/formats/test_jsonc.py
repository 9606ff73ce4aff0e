import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdfast.formats import jsonc

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.sampled_from('ab "\\/*,{}é\n'), max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "b", "//c"]), inner),
    max_leaves=8,
)
settings = st.dictionaries(st.sampled_from(["one", "two", "three"]), values, min_size=1)


@given(settings, values, st.sampled_from([None, 2, 4, "\t"]), st.sampled_from(["\n", "\r\n"]))
def test_removing_an_inserted_member_gives_the_same_bytes_back(before, value, indent, newline):
    text = json.dumps(before, indent=indent).replace("\n", newline)

    inserted = jsonc.insert(text, [], "new", value)

    assert json.loads(inserted) == jsonc.read(inserted) == before | {"new": value}
    assert jsonc.remove(inserted, ["new"]) == text


@given(settings, st.sampled_from([None, 2]), st.data())
def test_any_member_can_be_removed(before, indent, data):
    key = data.draw(st.sampled_from(sorted(before)))

    after = json.loads(jsonc.remove(json.dumps(before, indent=indent), [key]))

    assert after == {name: value for name, value in before.items() if name != key}


@pytest.mark.parametrize(
    "text",
    [
        '{\n  "a": 1 // why\n}\n',
        '{\n  "a": 1, // why\n  // more\n}',
        '\ufeff/* top */ {"a": 1 /* why */ }',
        '{"a": 1 // why\n}',
        '{ "a": 1, }',
        '{\n  "url": "http://x/*y*/", "a": 1}',
    ],
)
def test_comments_and_trailing_commas_survive_both_ways(text):
    inserted = jsonc.insert(text, [], "new", {"b": [2]})

    assert jsonc.read(inserted) == jsonc.read(text) | {"new": {"b": [2]}}
    assert jsonc.remove(inserted, ["new"]) == text


def test_a_closing_brace_does_not_end_up_in_a_comment():
    assert jsonc.read(jsonc.remove('{"a": 1, // why\n "b": 2}', ["b"])) == {"a": 1}


@pytest.mark.parametrize("text", ["{", '{"a" 1}', '{"a": }', "{a: 1}", "{} {}", '{"a": 1 "b": 2}', "[" * 5000, "/* x"])
def test_broken_text_is_refused(text):
    with pytest.raises(json.JSONDecodeError):
        jsonc.read(text)
