"""How much one link may ask of the server. docs/hosting.md states these figures."""

import threading
import time
from collections.abc import Callable

MAX_BODY_BYTES = 64 * 1024
MAX_HEADER_BYTES = 32 * 1024
MAX_CHANGES = 100
MAX_REPLIES = 100
MAX_CONNECTIONS = 500
BURST = 600
REQUESTS_PER_SECOND = 20


class RateLimiter:
    """A token bucket for each link. Only real links get one, so their number is bounded."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._buckets: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def allows(self, link: str) -> bool:
        with self._lock:
            now = self._clock()
            left, then = self._buckets.get(link, (BURST, now))
            left = min(BURST, left + (now - then) * REQUESTS_PER_SECOND)
            allowed = left >= 1
            self._buckets[link] = (left - allowed, now)
        return allowed
