"""The fixes that a tracker keeps, and the parts of them that the server has asked for again."""

from collections import deque
from itertools import islice

from ._messages import Fix

_KEPT = 108_000  # An hour at 30 a second.
_BATCH = 200


class Trail:
    def __init__(self, kept: int = _KEPT) -> None:
        # A fix's `t` may be on the tracker's own clock, so each is kept with when it was reported.
        self._fixes: deque[tuple[float, Fix]] = deque(maxlen=kept)
        self._next_seq = 0
        self._wanted: deque[range] = deque()

    def add(self, fix: Fix, now: float) -> int:
        """Returns the fix's `seq`."""
        self._fixes.append((now, fix))
        self._next_seq += 1
        return self._next_seq - 1

    def restart(self, since: float) -> None:
        """Drops the fixes reported before `since`, and numbers the rest from 0."""
        while self._fixes and self._fixes[0][0] < since:
            self._fixes.popleft()
        self._next_seq = len(self._fixes)

    def want(self, start: int, until: int) -> None:
        self._wanted.append(range(start, min(until, self._next_seq)))

    def forget_wanted(self) -> None:
        self._wanted.clear()

    def next_batch(self) -> list[tuple[int, Fix]]:
        """Takes one message's worth of the wanted fixes, each with its `seq`. Empty when none is left."""
        oldest = self._next_seq - len(self._fixes)
        while self._wanted:
            wanted = self._wanted.popleft()
            if held := range(max(wanted.start, oldest), wanted.stop):
                if rest := held[_BATCH:]:
                    self._wanted.appendleft(rest)
                fixes = islice(self._fixes, held.start - oldest, None)
                return [(seq, fix) for seq, (_, fix) in zip(held[:_BATCH], fixes, strict=False)]
        return []
