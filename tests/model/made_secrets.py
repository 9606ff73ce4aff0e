"""Secrets made at run time, so that none stands in the repository."""

import base64
import string
from collections.abc import Callable
from random import Random

ALNUM = string.ascii_letters + string.digits
URL_SAFE = ALNUM + "_-"
BASE64 = ALNUM + "+/"
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + "234567"


def drawn(random: Random, length: int, alphabet: str = ALNUM) -> str:
    return "".join(random.choices(alphabet, k=length))


def github_token(seed: int = 0) -> str:
    return "ghp_" + drawn(Random(seed), 36)


def private_key(random: Random, label: str = "RSA PRIVATE KEY") -> str:
    lines = [drawn(random, 64, BASE64) for _ in range(6)] + [drawn(random, 10, BASE64) + "=="]
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----"])


def chosen_password(random: Random) -> str:
    word = random.choice(["Harbour", "maple", "Kestrel", "winter", "Gr4nite", "lantern"])
    return word + random.choice(["", "Fox", "Moon"]) + str(random.randrange(300, 9999)) + random.choice(["", "!", "#"])


def _prefixed(prefix: str, length: int, alphabet: str = ALNUM) -> Callable[[Random], str]:
    return lambda random: prefix + drawn(random, length, alphabet)


# Tokens that say what they are, wherever they stand.
ISSUED: dict[str, Callable[[Random], str]] = {
    "AWS": _prefixed("AKIA", 16, UPPER),
    "GitHub": _prefixed("ghp_", 36),
    "GitHub, fine-grained": lambda random: f"github_pat_{drawn(random, 22)}_{drawn(random, 59)}",
    "GitLab": _prefixed("glpat-", 20, URL_SAFE),
    "Slack": lambda random: f"xoxb-{drawn(random, 12, string.digits)}-{drawn(random, 24)}",
    "Slack webhook": lambda random: (
        f"https://hooks.slack.com/services/T{drawn(random, 9, UPPER)}/B/{drawn(random, 32)}"
    ),
    "Anthropic": _prefixed("sk-ant-api03-", 95, URL_SAFE),
    "OpenAI": _prefixed("sk-proj-", 120, URL_SAFE),
    "OpenAI, older": _prefixed("sk-", 48),
    "Stripe": _prefixed("sk_live_", 24),
    "Google": _prefixed("AIza", 35, URL_SAFE),
    "npm": _prefixed("npm_", 36),
    "PyPI": _prefixed("pypi-AgEIcHlwaS5vcmc", 120, URL_SAFE),
    "Hugging Face": _prefixed("hf_", 34, string.ascii_letters),
    "SendGrid": lambda random: f"SG.{drawn(random, 22, URL_SAFE)}.{drawn(random, 43, URL_SAFE)}",
    "Twilio": _prefixed("SK", 32, HEX),
    "DigitalOcean": _prefixed("dop_v1_", 64, HEX),
    "Vault": _prefixed("hvs.", 90, URL_SAFE),
    "Telegram": lambda random: f"{drawn(random, 10, string.digits)}:AA{drawn(random, 33, URL_SAFE)}",
    "JWT": lambda random: ".".join(f"eyJ{drawn(random, length, URL_SAFE)}" for length in (33, 70, 40)),
    "private key": private_key,
    "private key in JSON": lambda random: private_key(random, "PRIVATE KEY").replace("\n", "\\n"),
}

# Values that only their place gives away: the text around each, and how the value is made.
PLACED: dict[str, tuple[str, Callable[[Random], str]]] = {
    "URL, random password": ("postgres://app:{}@db.internal:5432/app", _prefixed("", 16)),
    "URL, chosen password": ("amqp://worker:{}@queue.internal/", chosen_password),
    "URL parameter": ("https://maps.internal/v1?zoom=3&api_key={}&lang=en", _prefixed("", 32, HEX)),
    "AWS secret": ("aws_secret_access_key = {}", _prefixed("", 40, BASE64)),
    "Azure": ("AccountName=logs;AccountKey={}==;EndpointSuffix=core", _prefixed("", 86, BASE64)),
    "variable": ("export DEPLOY_TOKEN={}", _prefixed("", 32)),
    "variable, hexadecimal": ("DD_API_KEY={}", _prefixed("", 32, HEX)),
    "JSON": ('{{"clientSecret": "{}"}}', _prefixed("", 32, URL_SAFE)),
    "YAML, chosen password": ("  password: {}", chosen_password),
    "code, password with symbols": ('db_password = "{}"', _prefixed("", 16, ALNUM + "!@#$%^&*")),
    "flag": ("deploy --token {} --yes", _prefixed("", 24)),
    "sentence": ("The staging password is {}.", _prefixed("", 16)),
    "bearer header": ("Authorization: Bearer {}", _prefixed("", 40, URL_SAFE)),
    "basic header": (
        "Authorization: Basic {}",
        lambda random: base64.b64encode(f"ci:{drawn(random, 14)}".encode()).decode(),
    ),
    "XML": ("<password>{}</password>", _prefixed("", 16)),
    "mysql": ("mysqldump -h db.internal -u root -p{} app", chosen_password),
    "sshpass": ("sshpass -p '{}' ssh deploy@build.internal", chosen_password),
    "netrc": ("machine build.internal\n  login ci\n  password {}", _prefixed("", 16)),
    "curl": ("curl -u ci:{} https://build.internal", chosen_password),
}
