"""Lets the phases be written as plain `async` functions, and still be a fold over the journal.

There is no event loop. A function runs until it awaits a `Promise`, and goes on only when an entry keeps that promise.
So the same entries in the same order always bring every function to the same line.
"""

from collections import deque
from collections.abc import Coroutine, Generator, Iterable
from typing import Any, Generic, TypeVar

T = TypeVar("T")
_Task = tuple[Coroutine[Any, Any, Any], "Promise[Any]"]


class Promise(Generic[T]):
    def __init__(self) -> None:
        self.kept: list[T] = []
        self.waiting: list[_Task] = []

    def __await__(self) -> Generator["Promise[T]", None, T]:
        if not self.kept:
            yield self
        return self.kept[0]


class Script:
    def __init__(self) -> None:
        self._ready: deque[_Task] = deque()

    def start(self, work: Coroutine[Any, Any, T]) -> Promise[T]:
        done: Promise[T] = Promise()
        self._ready.append((work, done))
        return done

    async def each(self, works: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
        """Side by side."""
        return [await done for done in [self.start(work) for work in works]]

    def keep(self, promise: Promise[T], value: T) -> None:
        promise.kept.append(value)
        self._ready.extend(promise.waiting)

    def run(self) -> None:
        """Until every function waits."""
        while self._ready:
            work, done = task = self._ready.popleft()
            try:
                work.send(None).waiting.append(task)
            except StopIteration as returned:
                self.keep(done, returned.value)
