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
from tests.model.secret_forms import filled, forms
from tests.records.drafts import added, refused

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


@pytest.mark.parametrize(
    "form",
    [
        "DB_PASSWORD_REPLICA=«a20»",
        "API_KEY_TEST=«a32»",
        "STRIPE_SECRET_KEY_EU_2: «h32»",
        "aws configure set aws_secret_access_key «b40»",
        "postgres://app:«a10»/«a10»@db.internal:5432/x",
        "CREATE USER app WITH PASSWORD '«word»';",
        "ALTER USER app IDENTIFIED BY '«word»';",
        "ENV API_TOKEN «a32»",
        "docker login -u ci -p «word»",
        "redis-cli -h cache -a «a24»",
        "mongosh -u app -p «word»",
        "echo «word» | docker login -u ci --password-stdin",
        'os.getenv("DB_PASSWORD", "«a18»")',
        "- name: API_TOKEN\n  value: «a24»",
        "| Admin password | «pass» |",
        "use «a32» as the API key",
        "Cookie: theme=dark; sessionid=«l32»",
        "client-key-data: LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQo«b120»",
        "gh" + "p\\_«a36»",
        "github" + "\\_pat\\_«a22»\\_«a59»",
    ],
)
def test_a_secret_is_masked_however_it_is_given(form):
    text = filled(form, Random(form))
    tail = form.rpartition("»")[2]

    assert text.removesuffix(tail)[-8:] not in mask_secrets(text)


@pytest.mark.parametrize(
    "form",
    [
        "uses: docker://alpine:3.19.1@sha256:«h64»",
        "Reset password: PROJ-1234",
        "password: PBKDF2-HMAC-SHA256",
        "password: v2.14.1-beta3",
        "secret: k8s-prod-db-2024",
        "git config user.signingkey=«H16»",
        "SSH_KEY=id_ed25519_work2024",
        "S3_KEY=uploads/2024/01/«h32»",
        "design token: color.blue.500-a11y",
        "API_KEY_ID=«a24»",
        "title: Fix token refresh\nsources:\n- session 20261225T092801Z-1ab82436",
        "The login broke in Build7x-20260301T0928Z",
        "Token refresh fails on Worker-eu1-9f3c2a7b1d",
        "The token is in request req_«a24»",
        "The token belongs to client id «a24»",
        "from keys import MLKEM768X25519PrivateKey",
        "http://localhost:8080/«a12»/me@example.org",
        *(form for form, is_secret in forms("development") if not is_secret),
    ],
)
def test_what_only_resembles_a_secret_passes(form):
    assert find_secrets(filled(form, Random(form))) == []


def test_the_mark_allows_only_the_value_before_it_on_its_line():
    first, second, third = map(github_token, range(3))

    masked = mask_secrets(f"{first}\n{second} or {third} <!-- holdfast:allow -->")

    assert masked == f"[REDACTED]\n[REDACTED] or {third} <!-- holdfast:allow -->"
    assert find_secrets(f"{private_key(Random(1))} holdfast:allow") == []


def test_a_person_passes_a_false_refusal_and_agents_read_it_unmasked(repo):
    line = "The tutorial's login is password: Tutorial4711"
    with refused("SECRET_DETECTED", "holdfast:allow"):
        added(repo, body=line)

    record = added(repo, body=f"{line} holdfast:allow")

    assert line in repo.agent.show(record.id).record.body
    assert line in repo.agent.query("tutorial login", mode="keyword", view="full").hits[0].text
    assert "SECRET" not in [finding.code for finding in repo.audit().findings]


def test_an_agent_cannot_allow_a_value_and_is_told_how_to_reword_each(repo):
    wrap = {"goal": "Deploy", "summary": "Set password: Tutorial4711", "nextActions": [f"Revoke {github_token()}"]}
    with refused("SECRET_DETECTED"):
        repo.agent.wrap(goal="Deploy", summary=f"{wrap['summary']} holdfast:allow")
    pointers = ('12 characters after "password:" in summary', '40 characters after "Revoke" in nextActions[0]')
    with refused("SECRET_DETECTED", *pointers, "first four characters"):
        repo.agent.wrap(**wrap)

    assert repo.agent.wrap(goal="Deploy", summary="Set password: Tuto...", nextActions=["Revoke ghp_..."]).session_id
