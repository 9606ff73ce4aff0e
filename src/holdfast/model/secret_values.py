"""Telling a secret from what stands in its place: a placeholder, a variable, a path, a hash or a word.

Each judge takes the text, where the rule's match starts, and where its value starts and ends.
"""

import re
from functools import cache

_JUDGED = 256  # A value's first characters say enough, and the bound keeps a scan linear.
_SHORTEST_LOGIN = 6
_SHORTEST_PASSWORD = 8
_SHORTEST_TOKEN = 16

_STAND_IN = (
    r"(?i:your|example|placeholder|change[_-]?(?:me|this|it)|replace|redacted|dummy|sample|insert|[_-]here\b"
    r"|(?<![a-z0-9])(?:fake|not[_-]?a?[_-]?real))|x{5}|X{5}|\*{3}|\.{3}|…|•|0{12}"
)
_TEMPLATE = (
    r"\$\{|\$\(|\{\{|#\{|%\(\w+\)s|<[\w -]+>|\{[\w.]*\}"
    r"|^\$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[a-z_]+(?:[A-Z][a-z]+)*)(?:$|[/:.)}-])"
    r"|^%\w+%$|^<.*>$|^\{.*\}$|^\[.*\]$|^[<\[{(][A-Za-z_-]*$|^\$(?:2[aby]|argon2\w*|[156y])\$"
)
_PLACE = (
    r"[a-z][a-z0-9+]*://|arn:|(?:~|\.{1,2})?/[A-Z]?[a-z._-]{2,}(?:/|$)|[A-Za-z]:[\\/]"
    r"|[\w./-]+\.(?:pem|key|json|txt|ya?ml|env)$"
)
_STOCK_WORDS = (
    "my the a an some new old top super very strong secure long random wrong bad user name admin root guest test "
    "testing demo dev local default db app api access auth proxy oauth basic personal private client key token pat "
    "pass password passwd passphrase passw0rd p@ssw0rd p@ssword pw pwd secret s3cret s3cr3t foo bar baz qux abc "
    "abcdef xyz x postgres mysql redis rabbitmq minio tiger public hunter2"
)
_ABOUT_PASSWORDS = r"(?i)hash|encod|crypt|base64|sha-?\d|argon2|pbkdf2|aes-?\d|utf-?8|char|\d-?(?:bit|byte|digit|day)"
_RESERVED_HOST = r"^@(?:[\w.-]+\.)?(?:example(?:\.com|\.org|\.net)?|invalid|host(?:name)?)(?![\w.-])"
_WORD = r"[A-Z]?[a-z]{2,}+|[A-Z]{2,}(?![a-z])"
_NAME_OR_DATE = r"^[a-z]*(?:[_.][a-z]+)+$|(?:PrivateKey|Token|Password|Secret)$|^\d{4}-\d\d-\d\d"
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_DIGEST = r"(?i)(?:sha\d+[:-].+|[0-9a-f]{40}|[0-9a-f]{64})"
_GRANTS_ACCESS = (
    r"(?:api|access|auth|secret|private|account|signing|encryption|master|license|client|app|subscription|admin|bot"
    r"|refresh|bearer|deploy|github|gh|npm|service|service_role|consumer)[ _.-]?$"
)
# The end of a name whose value says something about a secret, as in `PASSWORD_FILE` and `token_id`.
_DESCRIBES = (
    r"(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?)(?:[_-][a-z0-9]+)*[_-](?:file|path|dir|name|ids?|ref"
    r"|ur[il]|arn|hash\w*|digest|sha\d*|fingerprint|type|kind|format|alg\w*|header|prefix|field|label|version|policy"
    r"|regex|pattern|salt|endpoint|address|pub|public)(?![a-z])"
)
_TECHNICAL = (
    r"^[A-Z]{2,10}-\d+(?:-\d+)?$|^[v^~]?\d+\.\d+\.\d+|^\d{4}-\d\d-\d\d|^[A-Z][a-z]+\d+(?:Array|String|Bytes|Buffer)$"
    r"|^(?i:(?:pbkdf2|hmac|sha|aes|gcm|cbc|rsa|oaep|scram|md5|argon2|[bs]crypt|ecdsa|ed25519|chacha|poly|with|id|[her]s"
    r"|\d|[/_+-])+)$"
)
_NAMED_THING = r"^[a-z]{2,8}\d*[_-]|Key$|PublicKey|PrivateKey|Token|Secret|Password"
_FILE_PATH = r"^[a-z][a-z_-]{2,}/(?:[a-z0-9_-]+/|[\w-]+\.[a-z0-9]{2,7}$)"
# What stands before a random text that is no secret: `commit`, `client id:`, `sha256:`, a public key's type.
_IDENTIFIES = (
    r"(?i)(?:(?<![a-z])(?:ids?|sha\d*|md5|hash|digest|checksum|commit|revision|etag|nonce|salt|ssh-\w+|base64|data)"
    r"|(?-i:[a-z]I[dD])|fingerprint|thumbprint|pub(?:lic|lishable)?(?:[ _-]?key)?|site[ _-]?key|cursor)(?: is)?\W{0,6}$"
)
_PUBLIC = (
    r"(?:pub|public|publishable|publickey|site|cache|idempotency|gpg|pgp|host|primary|foreign|partition|sort|object|page"
    r"|next|continuation|sync|cancel|csrf|xsrf|request|websocket)[ _.-]?$"
)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """The pattern, compiled at its first use."""
    return re.compile(pattern, re.ASCII)


def is_issued_token(text: str, _name: int, start: int, end: int) -> bool:
    """Whether a value with a provider's prefix is a secret. It is, unless it is plainly a placeholder."""
    value = text[start : min(end, start + _JUDGED)]
    if len(value) > 80:  # A long random text holds a stand-in's letters by chance.
        return len(set(value[20:])) > 3 or not _has(_STAND_IN, value)
    is_name = value.count("-") + value.count("_") > 3 and _is_wordy(value, share=0.9)
    return not (is_name or _has(_STAND_IN, value))


def is_key_body(text: str, name: int, start: int, end: int) -> bool:
    """What follows a private key's first line is key material, and not a few characters and an ellipsis."""
    is_cut_short = end - start < 64 and text.startswith(("...", "…"), end)
    return not is_cut_short and is_issued_token(text, name, start, end)


def is_random(text: str, _name: int, start: int, end: int) -> bool:
    """Whether the value is long and looks machine-generated."""
    value = _value(text, start, end)
    return (
        len(value) >= _SHORTEST_TOKEN
        and _has(r"^[\w.~+/=%:|-]+$", value)
        and _has("[A-Za-z]", value)
        and not _is_wordy(value)
        and not _stands_in(value)
        and not _has(_NAME_OR_DATE, value)
        and not _is_name(value)
    )


def is_url_token(text: str, name: int, start: int, end: int) -> bool:
    """A URL's user is a token. That of a Sentry address is meant to be public."""
    return "sentry" not in text[end : end + 60] and is_random(text, name, start, end)


def is_login(text: str, _name: int, start: int, end: int) -> bool:
    """Whether the value after `user:` is a real password."""
    value = text[start : min(end, start + _JUDGED)]
    user = compiled(r"[\w.-]*$").findall(text[max(0, start - 60) : start - 1])[0]
    is_short = len(value) - 2 * value.count("%") < _SHORTEST_LOGIN
    is_port = _has(r"^\d{1,5}[?#,:]", value)
    is_illustration = _has(_RESERVED_HOST, text[end : end + 100]) and _has("^[a-z_-]+$", value)
    is_image = text.startswith("@sha256:", end)
    return not (value == user or is_short or is_port or is_illustration or is_image) and _is_chosen(value)


def is_login_with_slash(text: str, name: int, start: int, end: int) -> bool:
    """Whether what has a slash after `user:` is a password, and not a port and a path."""
    value = text[start:end]
    return "/" in value and not _has(r"^\d{1,5}/", value) and not _is_wordy(value) and is_login(text, name, start, end)


def is_encoded_key(text: str, _name: int, start: int, _end: int) -> bool:
    """The value is a private key's file in Base64, and not a certificate's."""
    from binascii import a2b_base64

    return b"PRIVATE KEY" in a2b_base64(text[start : start + 64].replace("=", "A"))


def is_typed(text: str, _name: int, start: int, end: int) -> bool:
    """Whether a command's password argument is a real password, and not a word of the sentence around it."""
    value = _value(text, start, end)
    is_word = not _has(r"\d|[a-z][A-Z]", value) or _has(_TECHNICAL, value)
    return _has("[A-Za-z]", value) and not is_word and _is_chosen(value)


def is_encoded_login(text: str, _name: int, start: int, end: int) -> bool:
    """The value is `user:password` in Base64."""
    from binascii import a2b_base64

    try:
        _, colon, password = a2b_base64(text[start : min(end, start + _JUDGED)] + "==").decode("ascii").partition(":")
    except ValueError:
        return False
    return bool(colon) and password.isprintable() and " " not in password and _is_chosen(password)


def is_password(text: str, name: int, start: int, end: int) -> bool:
    """Whether the value is a password. It need not look random, least of all in a plain assignment."""
    value, form = _value(text, start, end), _form(text, name, start, end)
    if len(value) < _SHORTEST_PASSWORD or not _is_chosen(value) or _is_code(value, form):
        return False
    if _has(_TECHNICAL, value) or _is_about_a_secret(text, name, start):
        return False
    if not _is_wordy(value) and is_random(text, name, start, end):
        return form != "mention"
    if form == "mention" or _has(_ABOUT_PASSWORDS, value) or not value.isascii():
        return False
    is_mixed = _has("[A-Za-z]", value) and _has(r"\d|[A-Za-z][!@#$%^&*+?]", value)
    if form == "sentence":
        return is_mixed and _has("[a-z]", value) and _has(r"[A-Z].*\d|\d.*[A-Z]|[a-z]\d+[a-z].*\d", value)
    return is_mixed or (form == "literal" and len(value) >= 12 and not _has("(?i)pass|secret|^_", value))


def is_named_secret(text: str, name: int, start: int, end: int) -> bool:
    """Like `is_password`, but plain words are allowed: they usually name a secret that is kept elsewhere."""
    value = _value(text, start, end)
    is_name = _has(r"^[\w./:-]+$", value) and _is_wordy(value, share=0.6) and _has(r"[_./:-]|^\D+$", value)
    return not (is_name or _is_name(value)) and is_password(text, name, start, end)


def is_named_token(text: str, name: int, start: int, end: int) -> bool:
    """Whether the value is random. One that could be a hash or an id counts only if its name implies access."""
    before, value = _before(text, name), _value(text, start, end)
    if _form(text, name, start, end) == "mention" or _has(_PUBLIC, before.lower()):
        return False
    is_key_id = _has(r"(?i)sign(?:ing)?[ _.-]?$", before) and _has("^(?:0x)?(?:[0-9A-F]{16}|[0-9A-F]{40})$", value)
    if is_key_id or _is_about_a_secret(text, name, start):
        return False
    if _is_identifier(value) and not _has(_GRANTS_ACCESS, before.lower()):
        return text[name].isupper() and before.endswith("_") and is_random(text, name, start, end)
    return is_random(text, name, start, end)


def is_named_key(text: str, name: int, start: int, end: int) -> bool:
    """Whether the value is a credential. Most keys are not, so the name must say so: `apiKey`, `MAILGUN_KEY`."""
    before = _before(text, name)
    is_variable = text.startswith("KEY", name) and before.endswith("_")
    return (is_variable or _has(_GRANTS_ACCESS, before.lower())) and is_named_token(text, name, start, end)


def is_password_nearby(text: str, name: int, start: int, end: int) -> bool:
    """Whether a value near a word such as "password" can be little else: generated, or with every kind of character."""
    value = _value(text, start, end).removesuffix("**")
    has_all_kinds = all(_has(kind, value) for kind in (r"[A-Za-z0-9][!#$%&*+?@^]\d*[!?]*$", "[a-z]", "[A-Z]", r"\d"))
    is_chosen = has_all_kinds and _has(r"^[\w!#$%&*+?@^-]{8,40}$", value) and not _has(r"%[0-9A-F]{2}|#\d{3}", value)
    return (is_chosen or _is_generated(value, 14)) and _stands_alone(text, name, start, end)


def is_key_nearby(text: str, name: int, start: int, end: int) -> bool:
    """Whether a value near "secret", "token" or "key" is generated. Hex counts only after a name for access."""
    value, before = _value(text, start, end), _before(text, name).lower()
    grants_access = _has(_GRANTS_ACCESS, before) or text[name] in "sS"
    is_plain_key = text[name] in "kK" and not grants_access
    if _has(_PUBLIC, before) or (is_plain_key and not _has("^(?:KEY.{0,12}|key=)$", text[name:start])):
        return False
    is_hex = _has("^(?:0x)?(?:[0-9a-f]{32}|[0-9a-f]{48}|[0-9a-f]{64})$", value)
    is_given = grants_access and name < start and _has(r"^[A-Za-z_]+(?: is)?\W{1,6}$", text[name:start])
    return (_is_generated(value, 20) or (is_hex and is_given)) and _stands_alone(text, name, start, end)


def _is_generated(value: str, shortest: int) -> bool:
    """Whether the value mixes cases as no name does. One with a prefix, such as `req_`, is an object's id."""
    if len(value) < shortest or not _has(r"^[\w+/~-]+$", value) or _has(_NAMED_THING, value):
        return False
    changes = len(compiled(r"[a-z](?=[A-Z0-9])|[A-Z](?=[A-Z]?\d|[A-Z][a-z])|\d(?=[A-Za-z])").findall(value))
    is_mixed = _has("[g-z]", value) and _has("[A-Z]", value) and changes >= len(value) / 5
    # Hex after a label, or a timestamp, makes the id of a session, a build or a backup.
    if not is_mixed or _has(r"\d{8}|[_-][0-9a-f]{7,}$", value):
        return False
    return not _is_wordy(value, share=0.7 if _has(r"\d", value) else 0.5) and not _is_name(value)


def _stands_alone(text: str, name: int, start: int, end: int) -> bool:
    """Whether nothing around a value explains it: it is no placeholder, id or part of an address."""
    before = text[max(0, start - 40) : start]
    between = text[min(name, end) : max(name, start)]
    return (
        _is_chosen(_value(text, start, end))
        and not _has(_IDENTIFIES, before)
        and not _is_about_a_secret(text, name, start)
        and not _has(r"[a-z][.!?]\s+[A-Z]" if name < start else r"\n|[.!?]\s", between)
        and not (_has(r"[?&]\w+=$", before) and not _has(r"(?i)(?:key|token|secret|pw|password)=$", before))
    )


def _is_about_a_secret(text: str, name: int, start: int) -> bool:
    """Whether the name is that of a secret's file, id or hash, or is itself a part of an ARN."""
    is_described = compiled(_DESCRIBES).match(text[name : min(start, name + 80)].lower()) is not None
    return is_described or _has(r"arn:[\w:-]*$", text[max(0, name - 80) : name])


def _is_name(value: str) -> bool:
    """Whether the value is words and numbers with separators, such as `k8s-prod-db-2024`, or a file's path."""
    pieces = compiled(r"[_./:-]").split(value)
    are_words = all(_has(r"^(?:[A-Z]?[a-z]+|[A-Z]+)?\d*[a-z]?$", piece) for piece in pieces)
    has_a_word = any(_could_be_spoken(word.lower()) for word in compiled("[A-Za-z]{4,}").findall(value))
    return (len(pieces) > 2 and are_words and has_a_word) or _has(_FILE_PATH, value) or _has(_TECHNICAL, value)


def _has(pattern: str, text: str) -> bool:
    return compiled(pattern).search(text) is not None


def _before(text: str, name: int) -> str:
    return text[max(0, name - 20) : name]


def _value(text: str, start: int, end: int) -> str:
    """The value without the punctuation of the sentence or code around it."""
    value = text[start : min(end, start + _JUDGED)]
    return value if text[start - 1] in "\"'`" or value.endswith("...") else value.rstrip(".,;:)]}")


def _form(text: str, name: int, start: int, end: int) -> str:
    """How a value follows its name: as a `literal`, `bare` as code may be, in a `sentence`, or by `mention`."""
    link = text[name:start]
    if ":" not in link and "=" not in link and ">" not in link:
        is_flag = _has(r"(?:^|\s)--[a-z-]*$", _before(text, name))
        return "bare" if is_flag else "sentence" if " is " in link or link.endswith(("`", '"')) else "mention"
    is_quoted = link[-1] in "\"'" and text.startswith((link[-1], "\\"), end)
    return "literal" if is_quoted or (link.isupper() and link.endswith("=")) else "bare"


def _is_chosen(value: str) -> bool:
    """Whether the value is neither a placeholder nor a stock example password."""
    return not (len(set(value)) < 3 or _stands_in(value) or _is_stock(value.lower()))


def _is_stock(value: str) -> bool:
    """Whether the value has only stock example words: `mysecretpassword`, `test-pass-123`."""
    pieces = (*_STOCK_WORDS.split(), *"_.-", *("1234567890"[:length] for length in range(1, 11)), "2", "%40")
    reached = {0}
    for position in range(len(value)):
        if position in reached:
            reached.update(position + len(piece) for piece in pieces if value.startswith(piece, position))
    return len(value) in reached


def _stands_in(value: str) -> bool:
    is_variable = _has(r"^[A-Z][A-Z0-9]*(?:[_-][A-Z0-9]+)+$|^[A-Z]+$", value) and _is_wordy(value, share=0.6)
    return is_variable or _has(_STAND_IN, value) or _has(_TEMPLATE, value) or bool(compiled(_PLACE).match(value))


def _is_code(value: str, form: str) -> bool:
    """The value is an expression, such as `args.password2` or `read_secret(path)`."""
    if form == "literal" and not _has(r"^[A-Z]?[a-z_.]{2,}[(\[].*[)\]]$", value):
        return False
    head = compiled(r"[*&!@$:(\[{]*([A-Za-z_]\w*(?:(?:\.|::|->|\?\.)[A-Za-z_]\w*)*)([(\[<,|]|!?$)").match(value)
    if not head:
        return False
    is_lone_word = head[2] in ("", "!") and head[1].isalnum()
    return not is_lone_word and (_is_wordy(head[1], share=0.6) or _has(r"^[a-z_.]+(?:64)?[a-z_.]*$", head[1]))


def _is_identifier(value: str) -> bool:
    return bool(compiled(_UUID).fullmatch(value) or compiled(_DIGEST).fullmatch(value))


def _is_wordy(value: str, share: float = 0.75) -> bool:
    """Most of the value's letters and digits are in runs that could be spoken."""
    words = compiled(_WORD).findall(value)
    spoken = sum(len(word) for word in words if _could_be_spoken(word.lower()))
    return spoken >= share * sum(map(str.isalnum, value))


def _could_be_spoken(word: str) -> bool:
    if len(word) == 2:
        return word in ("id", "db", "is", "to", "of", "in", "on", "by", "my", "os", "as", "or", "no")
    return _has("[aeiouy]|^(?:pwd|str|ssh|ssl|tls|jwt|cfg|ctx|https?)$", word) and not _has("[^aeiouy]{5}|q[^ul]", word)
