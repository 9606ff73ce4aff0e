"""How many requests each token may make of one replica."""

import math
import time


class RateLimit:
    """A token bucket for each bearer token. It holds a minute's requests, and refills evenly."""

    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self._buckets: dict[str, tuple[float, float]] = {}

    def wait_for(self, token: str) -> int:
        """Count a request and return 0, or else the seconds until there is room for one."""
        now, rate = time.monotonic(), self.per_minute / 60
        room, then = self._buckets.get(token, (self.per_minute, now))
        room = min(room + (now - then) * rate, self.per_minute)
        self._buckets[token] = (room - 1 if room >= 1 else room, now)
        return 0 if room >= 1 else math.ceil((1 - room) / rate)
