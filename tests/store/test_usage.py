from holdfast.store.usage import FILE_BYTES, UsageLog
from tests.model.made_secrets import github_token


def search(log, query, ids=()):
    log.served(ids, via="query", at=0, query=query, found=bool(ids))


def stored(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir()).decode()


def test_the_words_of_a_search_are_kept_only_when_it_finds_nothing_twice(tmp_path):
    log = UsageLog(tmp_path)
    search(log, "refresh order", ["aaaa"])
    search(log, "refresh order", ["aaaa"])
    search(log, "Kafka  retention")
    assert "refresh" not in stored(tmp_path) and "Kafka" not in stored(tmp_path)

    search(log, "kafka retention")

    assert (log.read().misses, log.read().served) == ({"kafka retention": 2}, {"aaaa": 2})


def test_a_search_that_finds_something_at_last_is_no_longer_a_miss(tmp_path):
    log = UsageLog(tmp_path)
    for ids in ([], [], ["aaaa"]):
        search(log, "kafka retention", ids)

    assert log.read().misses == {}


def test_a_secret_in_a_search_is_not_kept_even_where_the_text_is_cut(tmp_path):
    log = UsageLog(tmp_path)
    for _ in range(2):
        search(log, "why " * 45 + github_token())

    assert "[REDACTED]" in stored(tmp_path)
    assert "ghp_" not in stored(tmp_path)


def test_the_log_is_bounded_and_keeps_what_is_recent(tmp_path):
    log = UsageLog(tmp_path)
    for number in range(400):
        search(log, None, [f"{number}-{place}".ljust(100, "x") for place in range(50)])

    assert len(stored(tmp_path)) < 2.1 * FILE_BYTES
    assert "399-0".ljust(100, "x") in log.read().served


def test_forgetting_leaves_neither_the_record_nor_a_search_that_might_quote_it(tmp_path):
    log = UsageLog(tmp_path)
    search(log, "salaries", ["aaaa", "bbbb"])
    log.useful("aaaa", at=0)
    for _ in range(2):
        search(log, "the merger with Initech")

    log.forget({"aaaa"})

    assert "aaaa" not in stored(tmp_path) and "Initech" not in stored(tmp_path)
    assert log.read().served == {"bbbb": 1}


def test_damaged_lines_and_those_of_a_newer_format_are_passed_over(tmp_path):
    log = UsageLog(tmp_path)
    log.newer.write_bytes(b'\xff\x00\n[]\n{"format":1,"served":[{}]}\n{"format":2,"served":["bbbb"]}\n{"form\n')
    search(log, None, ["aaaa"])

    assert log.read().served == {"aaaa": 1}


def test_a_log_that_cannot_be_written_fails_nothing(tmp_path):
    (tmp_path / "file").touch()
    log = UsageLog(tmp_path / "file" / "holdfast")
    search(log, "kafka retention")

    assert not log.useful("aaaa", at=0)
    assert log.read().misses == {}
