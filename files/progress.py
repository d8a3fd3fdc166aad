"""Progress of long work. It is silent unless a command, or a script, turns it on."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")
_shown: ContextVar["Progress | None"] = ContextVar("progress", default=None)


@contextmanager
def show_progress() -> Iterator[None]:
    """Show on standard error the steps that run inside this block."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    bars = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        refresh_per_second=4,
    )
    token = _shown.set(bars)
    try:
        yield
    finally:
        _shown.reset(token)


@contextmanager
def _task(description: str, total: int | None) -> Iterator[Callable[[], None]]:
    """One bar and the call that advances it. Its thread ends with it, so none runs in a session."""
    bars = _shown.get()
    if bars is None:
        yield lambda: None
        return
    outermost = not bars.tasks
    if outermost and bars.disable:  # a log file gets one line for each step
        bars.console.print(f"{description}...", markup=False, highlight=False)
    task = bars.add_task(description, total=total)
    bars.start()
    try:
        yield lambda: bars.advance(task)
    finally:
        bars.remove_task(task)
        if outermost and not bars.disable:
            bars.stop()


@contextmanager
def step(description: str) -> Iterator[None]:
    """Mark work of unknown length."""
    with _task(description, None):
        yield


def track(work: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Iterate over `work`, advancing a bar."""
    with _task(description, total) as advance:
        for piece in work:
            yield piece
            advance()
