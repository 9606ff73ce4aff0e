"""The small billing service that the story is about, and how its code changes."""

RETRY = '''\
"""When to try a failed charge again."""


def retry_delay(attempt):
    """Seconds until the next try, or None to give up."""
    if attempt >= 3:
        return None
    return 60
'''

CHARGES = '''\
"""Charging a card."""

from billing.retry import retry_delay


def idempotency_key(invoice):
    return f"invoice-{invoice.id}"


def charge(gateway, invoice, attempt=0):
    key = idempotency_key(invoice)
    result = gateway.charge(invoice.cents, key, timeout=10)
    if result.failed and (delay := retry_delay(attempt)):
        invoice.retry_in(delay, attempt + 1)
    return result
'''

WEBHOOKS = '''\
"""Events from the payment gateway."""

import hmac


def is_genuine(body, signature, key):
    expected = hmac.digest(key, body, "sha256").hex()
    return hmac.compare_digest(expected, signature)
'''

SCHEDULE = '''\
"""Prints how long each retry waits."""

from billing.retry import retry_delay

print(*filter(None, map(retry_delay, range(10))))
'''

REFACTORED_RETRY = '''\
"""When to try a failed charge again."""


def retry_delay(attempt):
    """Seconds until the next try, or None to give up."""
    waits = [60, 60, 60]
    return waits[attempt] if attempt < len(waits) else None
'''

EMAILS = '''\
"""What a customer is sent after the last try."""

SUBJECT = "Your card was declined"
'''

GUIDE = """\
# Payments

## Declined cards

A declined charge is retried in the background. After the last try the customer gets an email.

## Amounts

Amounts are whole cents in an integer, never a float.
"""

FIRST_FILES = {
    "README.md": "# Billing\n\nA small service that Holdfast's tour plays in.\n\nEmails are in `billing/mail.py`.\n",
    "billing/mail.py": EMAILS,
    "billing/schedule.py": SCHEDULE,
    "billing/charges.py": CHARGES,
    "billing/retry.py": RETRY,
    "billing/webhooks.py": WEBHOOKS,
    "docs/payments.md": GUIDE,
}
REFACTORING = {"billing/retry.py": REFACTORED_RETRY}
BACKING_OFF = {"billing/retry.py": REFACTORED_RETRY.replace("60, 60, 60", "60, 120, 240, 480, 960")}
RENAMING = {"billing/mail.py": None, "billing/dunning.py": EMAILS}
HALF_DONE = {"billing/dunning.py": EMAILS.replace("declined", "declined for invoice {number}")}
WAITING_LONGER = {"billing/charges.py": CHARGES.replace("timeout=10", "timeout=30")}
ROTATING_KEYS = {
    "billing/webhooks.py": WEBHOOKS.replace("signature, key)", "signature, keys)")
    .replace('hmac.digest(key, body, "sha256").hex()', '[hmac.digest(key, body, "sha256").hex() for key in keys]')
    .replace(
        "hmac.compare_digest(expected, signature)", "any(hmac.compare_digest(each, signature) for each in expected)"
    )
}
