"""Workers on a Dask cluster. They read photos from shared storage and send the outputs back."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial

from tongueseg.batch.journal import Answer
from tongueseg.batch.layout import Status
from tongueseg.batch.runner import Workers
from tongueseg.batch.work import Job, Outcome
from tongueseg.errors import ClusterError, needs_extra
from tongueseg.parallel import results_in_order

with needs_extra("cluster", "--cluster"):
    from distributed import Client, KilledWorker

PATIENCE = 30  # seconds, for the scheduler and for a first worker
AHEAD = 8  # jobs for each thread: enough to hide the scheduler's delay


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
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
    client: Client, work: Callable[[Job], Outcome], jobs: Iterable[Job]
) -> Iterator[tuple[Job, Outcome]]:
    def submit(job: Job) -> Callable[[], Outcome]:
        # In a partial, since Dask takes tuples among a call's arguments apart.
        future = client.submit(partial(work, job), pure=False)

        def outcome() -> Outcome:
            try:  # Dask itself runs a lost job again elsewhere, a few times
                done: Outcome = future.result()
            except KilledWorker:
                return Outcome(Answer(Status.ERROR, "several workers died on this photo"))
            except (OSError, CancelledError) as error:
                raise ClusterError(f"the cluster failed: {error}. Run it again to go on") from error
            return done

        return outcome

    return results_in_order(submit, jobs, AHEAD * max(sum(client.nthreads().values()), 4))
