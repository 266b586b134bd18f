"""Moves the wall clock of one process."""

import os
from collections.abc import Callable

from .scheduler import Scheduler, rota_binary


def clock_of(replica: Scheduler) -> Callable[[int], None]:
    """Returns a function that sets the replica's wall clock so many seconds off."""
    shift = replica.directory / "clock-shift"
    library = rota_binary().with_name("libshifted_clock.so")
    assert library.exists(), f"{library} is not built"
    replica.process.environment |= {"LD_PRELOAD": str(library), "CLOCK_SHIFT": str(shift)}

    def set_off(seconds: int) -> None:
        draft = shift.with_suffix(".draft")
        draft.touch()
        os.utime(draft, (0, seconds))
        draft.rename(shift)

    return set_off
