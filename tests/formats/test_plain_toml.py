import tomllib

from hypothesis import given, settings
from hypothesis import strategies as st

from holdfast.formats.plain_toml import plain_toml

KEYS = st.sampled_from(["a", "b", "a-1", "a.b", '"a"', "a b", "é", ""])
PIECES = [
    "true",
    "0",
    "12",
    "012",
    "1.5",
    '"x"',
    '"#"',
    '"a,b"',
    '"\\n"',
    '""',
    '"',
    "[",
    "]",
    ",",
    " ",
    "\t",
    "#",
    "٣",
]
VALUES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)
LINES = st.one_of(
    st.builds("[{}]".format, KEYS),
    st.builds("{} = {}".format, KEYS, VALUES),
    st.builds("{} = [{}]".format, KEYS, VALUES),
    st.sampled_from(["", "# note", "# \x7f", "\r", "a", "[[a]]"]),
)


def test_a_usual_settings_file_is_plain():
    text = '# Ours\r\nformat = 1\n\n[core]\nrefresh = "turn" # soon\n[search]\nexclude = ["old/", "*.txt"]\non = false'

    assert plain_toml(text) == tomllib.loads(text)


@settings(max_examples=1000)
@given(st.lists(LINES, max_size=4).map("\n".join))
def test_whatever_it_reads_it_reads_as_tomllib_does(text):
    if (read := plain_toml(text)) is not None:
        assert repr(read) == repr(tomllib.loads(text))
