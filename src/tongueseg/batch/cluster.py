"""Workers on a Dask cluster. They read photos from shared storage and send the outputs back."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial

from tongueseg._utils.parallel import results_in_order
from tongueseg.errors import ClusterError, needs_extra
from tongueseg.results.updating import Workers
from tongueseg.results.work import Job, Update

with needs_extra("cluster", "--cluster"):
    from distributed import Client, KilledWorker

PATIENCE = 30  # seconds, for the scheduler and for a first worker
AHEAD = 8  # jobs for each thread: enough to hide the scheduler's delay


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    """Connect to the scheduler at `address`, such as "tcp://10.0.0.1:8786"."""
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError as error:
            raise ClusterError(f"the Dask scheduler at {address} has no workers") from error
        yield partial(_on_cluster, client)


def _on_cluster(
    client: Client, work: Callable[[Job], Update], jobs: Iterable[Job]
) -> Iterator[tuple[Job, Update]]:
    def submit(job: Job) -> Callable[[], Update]:
        # In a partial, since Dask takes tuples among a call's arguments apart.
        future = client.submit(partial(work, job), pure=False)

        def update() -> Update:
            try:  # Dask itself runs a lost job again elsewhere, a few times
                done: Update = future.result()
            except KilledWorker:
                return Update.failed(job.entry, "several workers died on this photo")
            except (OSError, CancelledError) as error:
                raise ClusterError(f"the cluster failed: {error}. Run it again to go on") from error
            return done

        return update

    return results_in_order(submit, jobs, AHEAD * max(sum(client.nthreads().values()), 4))
