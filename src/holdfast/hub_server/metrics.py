"""One replica's requests, in Prometheus's text format. No metric says anything of a repository, token or query."""

from collections import Counter, defaultdict

_BOUNDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, float("inf"))


class Metrics:
    """Counts by route and status, and a histogram of each route's durations."""

    def __init__(self) -> None:
        self._requests: Counter[tuple[str, int]] = Counter()
        self._within: Counter[tuple[str, float]] = Counter()
        self._seconds: dict[str, float] = defaultdict(float)

    def note(self, route: str, status: int, seconds: float) -> None:
        """Count one request."""
        self._requests[route, status] += 1
        self._within.update((route, bound) for bound in _BOUNDS if seconds <= bound)
        self._seconds[route] += seconds

    def text(self) -> str:
        """The page that Prometheus reads."""
        total, duration = "holdfast_hub_requests_total", "holdfast_hub_request_duration_seconds"
        lines = [f"# HELP {total} Requests answered.", f"# TYPE {total} counter"]
        for (route, status), count in sorted(self._requests.items()):
            lines.append(f'{total}{{route="{route}",status="{status}"}} {count}')
        lines += [f"# HELP {duration} The time to answer.", f"# TYPE {duration} histogram"]
        for route, seconds in sorted(self._seconds.items()):
            for bound in _BOUNDS:
                spelled = str(bound).replace("inf", "+Inf")
                lines.append(f'{duration}_bucket{{route="{route}",le="{spelled}"}} {self._within[route, bound]}')
            lines.append(f'{duration}_sum{{route="{route}"}} {seconds:.6f}')
            lines.append(f'{duration}_count{{route="{route}"}} {self._within[route, _BOUNDS[-1]]}')
        return "\n".join(lines) + "\n"
