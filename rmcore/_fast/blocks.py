"""Users are independent, so work runs in blocks of them: on all cores, or on a Dask cluster."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Value = TypeVar("Value")

_show_progress: ContextVar[bool] = ContextVar("show_progress", default=False)
_client: ContextVar[Any] = ContextVar("client", default=None)


@contextmanager
def _holding(variable: ContextVar[Value], value: Value) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def progress() -> AbstractContextManager[None]:
    """Within this context, long work shows a progress bar when standard error is a terminal."""
    return _holding(_show_progress, True)


def cluster(client: Any) -> AbstractContextManager[None]:
    """Within this context, fitting, recommending and sweeps run on a `distributed.Client`."""
    return _holding(_client, client)


def tracked(steps: Iterable[Value], total: int, label: str) -> Iterable[Value]:
    """`steps`, under a progress bar where one is wanted."""
    if not (_show_progress.get() and sys.stderr.isatty()):
        return steps
    from tqdm import tqdm

    return tqdm(steps, label, total, leave=False, delay=0.2)


def map_blocks(
    work: Callable[[Any, int, int], Value], shared: Any, count: int, label: str, size: int = 256
) -> list[Value]:
    """`work(shared, start, stop)` for each block of `range(count)`, in order."""
    size = max(min(size, count // 32), min(size, 64))  # Enough blocks to share out evenly.
    blocks = [(start, min(start + size, count)) for start in range(0, count, size)]
    if len(blocks) <= 1:
        return [work(shared, 0, count)]
    run = _on_threads if _client.get() is None else _on_cluster
    with closing(run(work, shared, blocks)) as results:
        return list(tracked(results, len(blocks), label))


def _on_threads(work: Callable[..., Any], shared: Any, blocks: list[tuple[int, int]]) -> Any:
    import numba

    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
        yield from pool.map(lambda block: work(shared, *block), blocks)


def _on_cluster(work: Callable[..., Any], shared: Any, blocks: list[tuple[int, int]]) -> Any:
    from dask import delayed

    # As a node of the graph, unlike scattered data, `shared` outlives a worker that held it.
    node = delayed(shared, traverse=False)
    futures = _client.get().compute([delayed(work)(node, *block) for block in blocks])
    yield from (future.result() for future in futures)
