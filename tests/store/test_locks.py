import os
from types import SimpleNamespace

import pytest

from holdfast.store import locks


def test_a_lock_is_taken_although_its_folder_vanishes_meanwhile(tmp_path, monkeypatch):
    make = os.mkdir

    def there_and_gone(*_):
        monkeypatch.setattr(os, "mkdir", make)
        raise FileExistsError

    monkeypatch.setattr(os, "mkdir", there_and_gone)
    with locks.locked(tmp_path / "pending/lock"):
        assert (tmp_path / "pending/lock").exists()


def test_a_file_in_place_of_the_folder_is_an_error_and_no_hang(tmp_path):
    (tmp_path / "pending").touch()

    with pytest.raises(FileExistsError), locks.locked(tmp_path / "pending/lock"):
        pass


def test_a_long_waiter_asks_more_often_than_a_newcomer_and_gives_up_in_the_end(tmp_path, monkeypatch):
    pauses = []
    monkeypatch.setattr(locks, "time", SimpleNamespace(monotonic=lambda: sum(pauses), sleep=pauses.append))

    with locks.locked(tmp_path / "lock"), pytest.raises(locks.LockBusyError), locks.locked(tmp_path / "lock", 12):
        pass

    assert pauses[-1] < max(pauses) / 10
