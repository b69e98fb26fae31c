"""States to come back to, when the end of a long sequence changes."""

from collections.abc import Iterator
from typing import Generic, TypeVar

State = TypeVar("State")


class Checkpoints(Generic[State]):
    """The state after so many steps. They thin out with age: a rewind redoes a quarter too much."""

    def __init__(self, first: State) -> None:
        self._states = {0: first}

    def __iter__(self) -> Iterator[State]:
        return iter(self._states.values())

    def keep(self, steps: int, state: State) -> None:
        latest, self._states[steps] = next(reversed(self._states)), state
        if steps // 16 > latest // 16:
            self._states = {
                position: kept
                for position, kept in self._states.items()
                if position % (1 << max(0, (steps - position).bit_length() - 3)) == 0
            }

    def rewind(self, steps: int) -> tuple[int, State]:
        """The latest one that rests on no more steps than these. Later ones are forgotten."""
        self._states = {at: state for at, state in self._states.items() if at <= steps}
        latest = max(self._states)
        return latest, self._states[latest]
