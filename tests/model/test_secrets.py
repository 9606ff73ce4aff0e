import subprocess
import sys
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holdfast.model.errors import HoldfastError
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.secrets import find_secrets, mask_secrets
from tests.model.made_secrets import ALNUM, HEX, ISSUED, PLACED, drawn, github_token, private_key

COMMIT = drawn(Random(1), 40, HEX)
UUID = "-".join(drawn(Random(length), length, HEX) for length in (8, 4, 4, 4, 12))


@pytest.mark.parametrize("form", ISSUED)
@pytest.mark.parametrize("place", ["{}", "Use `{}`.", '{{"a": "line\\n{}"}}', "İ密钥{}。"])
def test_a_providers_token_is_masked_wherever_it_stands(form, place):
    secret = ISSUED[form](Random(form))
    masked = mask_secrets(place.format(secret))

    assert secret[len(secret) // 2 :][:10] not in masked
    assert find_secrets(masked) == []


@pytest.mark.parametrize("form", PLACED)
def test_a_credential_is_masked_and_the_text_around_it_is_kept(form):
    place, make = PLACED[form]

    masked = mask_secrets(place.format(make(Random(form))))

    assert masked.rstrip(".") == place.replace("{}==", "{}").format("[REDACTED]").rstrip(".")


@pytest.mark.parametrize(
    "text",
    [
        f"Fixed in commit {COMMIT}; see request {UUID}.",
        f"cache key: {COMMIT}",
        f"token: {UUID}",
        f"IDEMPOTENCY_KEY={UUID}",
        f"nextPageToken: {drawn(Random(2), 32)}",
        f"password_hash = '{COMMIT}'",
        f"git+https://git@example.com/team/app@{COMMIT}",
        "export GITHUB_TOKEN=YOUR_TOKEN",
        "Authorization: Bearer YOUR_ACCESS_TOKEN_HERE",
        "ghp_" + "x" * 36,
        "AKIA" + "IOSFODNN7EXAMPLE",
        "sk-ant-your-api-key-goes-here-please",
        'api_key = "<paste-it-from-the-console>"',
        "password: ${{ secrets.DB_PASSWORD_2 }}",
        "password=$DB_PASSWORD2",
        'password = os.environ["DB_PASSWORD"]',
        "password = read_base64(path)",
        "connect(password=args.password2, token=self.refresh_token_v2)",
        "password: Optional[str] = None",
        "POSTGRES_PASSWORD=mysecretpassword",
        "postgres://user:password@localhost:5432/app",
        "postgres://app:${PASSWORD}@db/app and amqp://guest:guest@queue",
        "https://reader:giraffes@example.com/simple",
        "http://localhost:8080?next=me@example.org",
        "secret: tls-certificate-2024",
        "PWD=/Users/dev2/project",
        "The password is base64-encoded, and the secret is Kubernetes-managed.",
        "The token is refreshed every 15 minutes. Password: required",
        "The file starts with -----BEGIN " + "RSA PRIVATE KEY----- and must stay private.",
        "-----BEGIN " + "PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG...\n-----END PRIVATE KEY-----",
        "task-" + drawn(Random(3), 40, HEX),
    ],
)
def test_hashes_placeholders_code_and_prose_pass(text):
    assert find_secrets(text) == []


def test_a_secret_after_a_harmless_assignment_is_found():
    password = drawn(Random(4), 18)

    assert password not in mask_secrets(f"?password=YOUR_PASSWORD,db_password={password}")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n    ", "\n> "])
def test_masking_a_private_key_hides_all_of_it_and_keeps_line_numbers(line_end):
    lines = private_key(Random(5)).splitlines()

    masked = mask_secrets(line_end.join(["before", *lines, "after"]))

    assert not any(line in masked for line in lines[1:-1])
    assert masked.split("\n")[len(lines) + 1].endswith("after")


def test_a_refusal_names_the_field_and_line_and_never_the_secret():
    payload = [{"title": "Deploys"}, {"title": "CI", "sources": [{"reference": f"one\ntwo {github_token()}"}]}]

    with pytest.raises(HoldfastError) as refusal:
        refuse_secrets(payload, "records")

    assert refusal.value.code == "SECRET_DETECTED"
    assert refusal.value.message == "records[1].sources[0].reference, line 2, holds what looks like a GitHub token"
    assert github_token() not in repr(refusal.value)


def test_a_secret_used_as_a_key_is_refused_without_being_echoed():
    with pytest.raises(HoldfastError) as refusal:
        refuse_secrets({"owner": {github_token(): github_token(1)}})

    assert refusal.value.message.startswith("a key of owner")


def test_a_secret_at_the_end_of_one_long_line_is_found():
    assert [secret.kind for secret in find_secrets("password=" * 170_000 + " " + github_token())] == ["a GitHub token"]


PIECES = [
    "password",
    "token",
    "=",
    ": ",
    '"',
    "\n",
    "://",
    "@",
    ":",
    "Basic ",
    "é",
    "KEY",
    " ",
    drawn(Random(6), 20, ALNUM),
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_masking_any_text_keeps_its_lines_and_hides_a_token_within_it(noise):
    text = f"{noise} {github_token()} {noise}"

    masked = mask_secrets(text)

    assert masked.count("\n") == text.count("\n")
    assert github_token() not in masked


def test_clean_text_compiles_no_pattern():
    script = (
        "from holdfast.model import secret_check, secret_values;"
        "secret_check.refuse_secrets({'goal': 'Move the cache behind the queue.'});"
        "print(secret_values.compiled.cache_info().currsize)"
    )

    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "0\n"


@pytest.mark.parametrize(
    "text",
    [
        "mysql -u root -p billing2024",
        "mysql -u root -p$DB_PASSWORD",
        "mysql -u root -pYOUR_PASSWORD",
        "docker run mysql -p3306:3306",
        "sshpass -p followed by the password",
        "machine build.internal login ci password <password>",
    ],
)
def test_a_command_that_names_no_password_passes(text):
    assert find_secrets(text) == []
