from tests.compatibility import surface


def test_nothing_that_was_released_is_gone():
    assert sorted(surface.pinned() - surface.strengthened(surface.current())) == []


def test_everything_public_is_pinned():
    unpinned = sorted(surface.current() - surface.pinned())

    assert unpinned == [], "if these are meant to be public, run `./run python -m tests.compatibility.surface`"
