"""Doing a job for many items on several cores."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from tongueseg._utils.cores import default_workers


def in_order[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None
) -> Generator[tuple[Item, Result]]:
    """Each item with its result, lazily, from `workers` threads."""
    workers = workers or default_workers()
    with ThreadPoolExecutor(workers) as pool:
        yield from results_in_order(lambda item: pool.submit(work, item).result, items, 2 * workers)


def results_in_order[Item, Result](
    submit: Callable[[Item], Callable[[], Result]], items: Iterable[Item], ahead: int
) -> Iterator[tuple[Item, Result]]:
    """Submits only a few items ahead, so that memory does not grow with their number."""
    pending: deque[tuple[Item, Callable[[], Result]]] = deque()
    for item in items:
        pending.append((item, submit(item)))
        if len(pending) > ahead:
            item, wait = pending.popleft()
            yield item, wait()
    for item, wait in pending:
        yield item, wait()
