"""The forms that secrets take.

A rule's pattern is compiled only once one of its clues, a plain substring, has been seen. So clean text costs a few
substring searches. Every pattern starts with a literal, and its repeats are bounded or possessive, so none backtracks
over a long line.
"""

from bisect import bisect
from collections.abc import Callable, Iterator

from holdfast.model import secret_values as values

Judge = Callable[[str, int, int, int], bool]
"""Given the text, where the match starts, and where its value starts and ends: is that value a secret?"""


class Rule:
    """One form of secret. The last group of `pattern` that matched is the value, or else the whole match is."""

    def __init__(self, kind: str, clues: str, pattern: str, judge: Judge, *, any_case: bool = False) -> None:
        self.kind = kind
        self.clues = clues.split("|")
        self.pattern = pattern
        self.judge = judge
        self.any_case = any_case

    def spans(self, text: str, searched: str) -> Iterator[tuple[int, int]]:
        """Where this rule's secrets stand. `searched` is the text, in lower case if the rule takes any case."""
        pattern = values.compiled(self.pattern)
        position = 0
        while match := pattern.search(searched, position):
            start, end = match.span(match.lastindex or 0)
            if self.judge(text, match.start(), start, end):
                yield start, end
                position = end
            else:
                # What is no secret may have one inside it: `token=none&password=...`.
                position = max(match.start() + 1, end - _RESCANNED)


class Nearby(Rule):
    """A value that gives itself away, a few words from a name such as "password", whatever stands between them."""

    def spans(self, text: str, searched: str) -> Iterator[tuple[int, int]]:
        names = [name.start() for name in values.compiled(self.pattern).finditer(searched)]
        for start, end in _odd_words(text, names):
            place = bisect(names, start)
            near = names[max(0, place - 2) : place + 1]
            if any(-_BEFORE_NAME < start - name < _AFTER_NAME and self.judge(text, name, start, end) for name in near):
                yield start, end


def _odd_words(text: str, names: list[int]) -> Iterator[tuple[int, int]]:
    """The long words near these offsets that have a digit or unusual capitals. Each is visited once."""
    pattern, position = values.compiled(_ODD_WORD), 0
    for name in names:
        position, last = max(position, name - _BEFORE_NAME), name + _AFTER_NAME
        while position < last and (cut := pattern.search(text, position, last + 40)) and cut.start() < last:
            word = pattern.match(text, cut.start()) or cut
            yield word.span()
            position = word.end()
        position = max(position, last)


_RESCANNED = 200
_BEFORE_NAME = 60
_AFTER_NAME = 100
_IN_WORD = r"""[^\s"'`|<>()=:,;\\“”：]"""
_WORD_START = r"""[A-Za-z0-9+](?<![^\s"'`|<>()=:,*“”：].)"""
_ODD_WORD = rf"{_WORD_START}(?={_IN_WORD}{{0,20}}?(?:\d|[A-Z][a-z]?[A-Z][a-z])){_IN_WORD}{{7,}}+"


def _issued(kind: str, prefixes: str, rest: str) -> Rule:
    """A token that its provider marks with one of some prefixes."""
    prefixes = "|".join(dict.fromkeys([prefixes, prefixes.replace("_", "\\_")]))  # As Markdown escapes it.
    starts = prefixes.replace("\\", "\\\\").replace(".", r"\.")
    # The look-behind follows each prefix, because a pattern that starts with a literal is searched much faster.
    bounded = "|".join(
        rf"{start}(?:(?<![A-Za-z0-9]{start})|(?<=\\[nrt]{start})|(?<=%[0-9A-F]{{2}}{start})"
        rf"|(?<=[\[;\d]m{start}))"  # After a terminal's colour code.
        for start in starts.split("|")
    )
    return Rule(kind, prefixes, f"(?:{bounded}){rest}", values.is_issued_token)


def _assigned(kind: str, clues: str, name: str, judge: Judge) -> Rule:
    """A value given to a name that ends in `name`, in code, settings, a command line or a sentence."""
    return Rule(kind, clues, name + _SUFFIX + _GIVEN + _VALUE, judge, any_case=True)


def _option(clues: str, command: str, flag: str) -> Rule:
    """A password that a command takes after a short flag."""
    pattern = rf"""(?:{command})(?: [^\s|;&]{{1,100}}+){{0,10}}? {flag} ?["']?([^\s"'`]{{6,}}+)"""
    return Rule("a password", clues, pattern, values.is_typed)


_WORD = "[A-Za-z0-9_-]"
_ALNUM = "[A-Za-z0-9]"
_END = "(?![A-Za-z0-9])"

_SUFFIX = r"(?:(?:[_-][a-z0-9]{1,20}+){1,3}|value|base|prod|production|staging|dev|live|test|\d)?"
_GIVEN = (
    r"""(?:[\\"'`*\]]{0,3}[ \t]{0,40}(?::[ ]?str(?:ing)?[ ]?=|:=|=>|[:=])(?:\*\*(?=[ ]))?"""
    r"|>|[ ]is:?[ ]|[ ])[ \t]{0,40}"
)
_VALUE = (
    r"""(?:\\?"([^\s"\\]{8,}+)|'([^\s']{8,}+)|`([^\s`]{8,}+)"""
    r"""|((?:(?!&\w{1,40}=|;\w{1,40}[= ]|</)[^\s"'`\\]|(?!)){8,}+))"""
)

# Between the lines of a key stand line ends, or what quotes them in code, JSON or Markdown.
_GAP = r"""(?:[\s"',>#]|\\[nr]|\+(?=\s)|(?!))"""
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,200}+"
_KEY_LINE = "[A-Za-z0-9+/=]"
_PRIVATE_KEY = (
    rf"PRIVATE KEY(?: BLOCK)?[ ]?-{{4,5}}(?:{_GAP}{{0,200}}+{_KEY_HEADER}|(?!)){{0,4}}+{_GAP}{{0,200}}+"
    rf"({_KEY_LINE}{{16,}}+(?:{_GAP}{{1,200}}+{_KEY_LINE}{{16,}}+|(?!))*+"
    rf"(?:(?:{_GAP}{{1,200}}+{_KEY_LINE}++){{1,3}}(?={_GAP}{{0,200}}+-{{4,5}}[ ]?END))?)"
)

RULES = (
    Rule("a private key", "PRIVATE KEY", _PRIVATE_KEY, values.is_key_body),
    Rule("a private key", "Private-Lines", rf"Private-Lines: \d+\s++((?:{_KEY_LINE}++\s++)+)", values.is_key_body),
    Rule("a private key", "LS0tLS1CRUdJTi", rf"LS0tLS1CRUdJTi{_KEY_LINE}{{80,}}+", values.is_encoded_key),
    _issued("an age key", "AGE-SECRET-KEY-1", "[0-9A-Z]{58}"),
    _issued("an AWS access key", "AKIA|ASIA", "[A-Z0-9]{16}" + _END),
    _issued("a GitHub token", "ghp_|gho_|ghu_|ghs_|ghr_", _ALNUM + "{30,}+"),
    _issued("a GitHub token", "github_pat_", r"(?:[A-Za-z0-9]|\\?_|(?!)){40,}+"),
    _issued("a GitLab token", "glpat-|glrt-|gldt-|glptt-", _WORD + "{20,}+"),
    _issued("a Holdfast hub token", "hfhub_", "[0-9a-f]{64}"),
    _issued("a Slack token", "xox", r"[abeoprs]-\d[A-Za-z0-9-]{15,}+"),
    _issued("a Slack token", "xapp-", r"\d-[A-Za-z0-9-]{20,}+"),
    _issued("a Slack webhook", "hooks.slack.com/", r"(?:services|workflows|triggers)/([A-Za-z0-9/]{36,}+)"),
    Rule(
        "a Discord webhook", "/api/webhooks/", rf"/api/webhooks/\d{{17,20}}/({_WORD}{{60,}}+)", values.is_issued_token
    ),
    Rule("a Telegram bot token", ":AA", rf":AA(?<=\d{{8}}:AA){_WORD}{{32,}}+", values.is_issued_token),
    _issued("an Anthropic key", "sk-ant-", _WORD + "{24,}+"),
    _issued("an OpenAI key", "sk-proj-|sk-svcacct-|sk-admin-", _WORD + "{24,}+"),
    _issued("an API key", "sk-", f"(?:or-v1-)?{_ALNUM}{{32,}}+"),
    _issued("a Stripe key", "sk_live_|rk_live_|sk_test_|rk_test_|whsec_", _ALNUM + "{20,}+"),
    _issued("a Google API key", "AIza", _WORD + "{35,}+"),
    _issued("a Google OAuth secret", "GOCSPX-|ya29.", _WORD + r"{24,}+"),
    _issued("an npm token", "npm_", _ALNUM + "{36,}+"),
    _issued("a PyPI token", "pypi-AgE", _WORD + "{40,}+"),
    _issued("a RubyGems key", "rubygems_", "[a-f0-9]{48}"),
    _issued("a Docker token", "dckr_pat_|dckr_oat_", _WORD + "{24,}+"),
    _issued("a Hugging Face token", "hf_", _ALNUM + "{30,}+"),
    _issued("a Groq key", "gsk_", _ALNUM + "{48,}+"),
    _issued("an API key", "xai-|pplx-|r8_", _ALNUM + "{36,}+"),
    _issued("a SendGrid key", "SG.", rf"{_WORD}{{16,32}}+\.{_WORD}{{32,}}+"),
    _issued("a Twilio key", "SK", "[a-f0-9]{32}" + _END),
    _issued("a Shopify token", "shpat_|shpss_|shpca_", "[a-fA-F0-9]{32}"),
    _issued("a DigitalOcean token", "dop_v1_|doo_v1_", "[a-f0-9]{64}"),
    _issued("a Databricks token", "dapi", "[a-f0-9]{32}" + _END),
    _issued("a Vault token", "hvs.|hvb.", _WORD + "{24,}+"),
    _issued("an Atlassian token", "ATATT3", "[A-Za-z0-9_=-]{60,}+"),
    _issued("an API token", "lin_api_|ntn_|sbp_|nfp_", _ALNUM + "{36,}+"),
    _issued("an API token", "glsa_|sntrys_|sntryu_|sb_secret_|tskey-|PMAK-", _WORD + "{30,}+"),
    Rule(
        "a JSON web token",
        "eyJ",
        rf"eyJ(?:(?<!{_WORD}eyJ)|(?<=\\[nrt]eyJ)){_WORD}{{8,}}+\.{_WORD}{{8,}}+\.{_WORD}{{16,}}+",
        values.is_issued_token,
    ),
    Rule("a password in a URL", "@", r"""://[^\s/:@"'`]{0,200}+:([^\s/"`]{4,200})@[\w\[$<{]""", values.is_login),
    Rule("a password in a URL", "@", r"""://[\w.-]{0,100}+:([^\s"'`@]{8,200}+)@\w""", values.is_login_with_slash),
    Rule("a token in a URL", "@", rf"://({_ALNUM}{{32,200}}+)(?::[\w-]{{0,20}}+)?@\w", values.is_url_token),
    Rule("a password", "curl ", r"""\s(?:-u|--user)[ =]["']?[^\s:]{1,100}+:([^\s"'`]{4,}+)""", values.is_login),
    Rule(
        "a password", "mysql", r"""mysql\w{0,8}+(?: [^\s|;&]{1,100}+){0,8}? -p["']?([^\s"'`]{6,}+)""", values.is_typed
    ),
    Rule("a password", "sshpass ", r"""sshpass -p ?["']?([^\s"'`]{6,}+)""", values.is_typed),
    _option(" login ", "(?:docker|podman|buildah|skopeo|registry|az|oc|cf) login", "-p"),
    _option("redis-cli|valkey-cli", "redis-cli|valkey-cli", "-a"),
    _option("mongo", "mongo(?:sh|dump|restore|import|export)?", "-p"),
    _option("sqlcmd|zip |mosquitto_", "sqlcmd|zip|mosquitto_[ps]ub", "-P"),
    _option("ldap", "ldap(?:search|add|modify|delete|whoami)", "-w"),
    Rule(
        "a password",
        "sudo -S|-stdin",
        r"""echo (?:-n )?["']?([^\s"'`|]{6,200}+)["']? ?\|(?= ?sudo -S|[^\n|]{0,100}password-stdin)""",
        values.is_typed,
    ),
    Rule(
        "a password",
        "identified |password '",
        r"""(?:identified (?:with \w{1,40} )?by|password) ["']([^\s"']{6,}+)["']""",
        values.is_typed,
        any_case=True,
    ),
    Rule(
        "a session cookie",
        "cookie",
        r"""cookie["']?: [^\n]{0,200}?(?:sess\w{0,12}|sid|auth\w{0,8})=([\w.~+/%-]{16,}+)""",
        values.is_random,
        any_case=True,
    ),
    Rule("a password", "machine ", r"machine \S{1,200}+\s++login \S{1,200}+\s++password (\S{6,}+)", values.is_typed),
    Rule("a signed URL", "sig=", r"sig=(?<=[?&]sig=)([A-Za-z0-9%+/=]{40,}+)", values.is_random),
    Rule("a bearer token", "bearer ", r"bearer ([\w.~+/=-]{16,}+)", values.is_random, any_case=True),
    Rule(
        "a token",
        "authorization",
        r"""authorization["': =]{1,5}token ([\w.~+/=-]{16,}+)""",
        values.is_random,
        any_case=True,
    ),
    Rule("a password", "Basic ", r"Basic ([A-Za-z0-9+/]{12,}+={0,2})", values.is_encoded_login),
    _assigned("a password", "pass", r"pass(?:word|wd|phrase|(?<=[_.-]pass))", values.is_password),
    _assigned("a password", "pwd", "pwd", values.is_password),
    _assigned("a secret", "secret", "secret(?:[_ -]?key)?", values.is_named_secret),
    _assigned("a token", "token", "token", values.is_named_token),
    _assigned("a key", "key", "key", values.is_named_key),
    _assigned("a credential", "credential", "credentials?", values.is_named_token),
    Rule("a password", '_auth|"auth"', r"""auth"?[ ]?[:=][ ]?"?([A-Za-z0-9+/]{12,}+={0,2})""", values.is_encoded_login),
    Nearby(
        "a password",
        "passw|passphrase|pw|cred|login|log in|logs in|sign in",
        r"passw(?:or[dt]|d)|passphrase|pw(?<![a-z]pw)d?\b|cred(?:s\b|ential)|log(?:s? )?in\b|sign in\b",
        values.is_password_nearby,
        any_case=True,
    ),
    Nearby("a secret", "secret|token|key", r"secret|token(?!i[sz])|key(?![a-z])", values.is_key_nearby, any_case=True),
)
