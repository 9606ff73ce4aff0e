import os
from types import SimpleNamespace

import pytest

from holdfast.store.stamps import changed_at, changed_since, exact_stamp

SECOND = 1_000_000_000


@pytest.mark.parametrize(
    ("changed", "later", "expected"),
    [(9.5, -1, True), (9.5, 0.01, True), (9.5, 0.1, False), (9, 1.9, True), (9, 2.1, False)],
)
def test_a_change_counts_within_one_tick_of_the_file_systems_clock(changed, later, expected):
    status = SimpleNamespace(st_mtime_ns=0, st_ctime_ns=int(changed * SECOND))

    assert changed_since(status, int((changed + later) * SECOND)) is expected


def test_two_writes_with_the_same_size_and_times_have_different_stamps(tmp_path):
    file = tmp_path / "a.md"
    file.write_text("one")
    status = os.stat(file)
    first = exact_stamp(str(file), status, changed_at(status))
    file.write_text("two")

    assert exact_stamp(str(file), status, changed_at(status)) != first
