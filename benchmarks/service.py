"""The HTTP service on loopback, against the same work in one process. Linux only."""

import asyncio
import json
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np

from benchmarks.tables import table
from benchmarks.timing import COMMAND
from tongueseg import Segmenter

ROUNDS, REQUESTS = 3, 1000
FORM = b'--b\r\nContent-Disposition: form-data; name="photo"; filename="a"\r\n\r\n%b\r\n--b--\r\n'
HEAD = (
    b"POST /v1/segment HTTP/1.1\r\nHost: localhost\r\n"
    b"Content-Type: multipart/form-data; boundary=b\r\nContent-Length: %d\r\n\r\n"
)


async def load(port, jpegs, boxes, clients, count):
    """Each request's seconds. The client is bare, as it shares the cores with the server."""
    requests, latencies = [HEAD % len(FORM % jpeg) + FORM % jpeg for jpeg in jpegs], []

    async def client(first):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number in (n % len(jpegs) for n in range(first, count, clients)):
            start = time.perf_counter()
            writer.write(requests[number])
            length = re.search(rb"content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))[1]
            answer = json.loads(await reader.readexactly(int(length)))
            latencies.append(time.perf_counter() - start)
            assert tuple(answer["box"]) == boxes[number], "an answer is not its photo's"
        writer.close()

    await asyncio.gather(*map(client, range(clients)))
    return latencies


@contextmanager
def serving(arguments=("serve",)):
    with subprocess.Popen([*COMMAND, *arguments, "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            yield server, int(re.search(rb":(\d+)\.", server.stdout.readline())[1])
        finally:
            server.kill()


def run(photos, scratch):
    jpegs, segmenter = [], Segmenter(threads=1)
    for photo in photos:
        photo.resize((768, 576)).save(buffer := BytesIO(), "JPEG", quality=90)
        jpegs.append(buffer.getvalue())
    boxes, rows = [segmenter.segment(jpeg).box for jpeg in jpegs], []
    with serving() as (server, port):
        for clients, count in [(1, 300), *[(32, REQUESTS)] * ROUNDS]:
            start = time.perf_counter()
            with ThreadPoolExecutor(min(clients, 2)) as pool:
                done = [*pool.map(lambda jpeg: segmenter.segment(jpeg).polygons, jpegs * 5)]
            own_rate, start = len(done) / (time.perf_counter() - start), time.perf_counter()
            latencies = asyncio.run(load(port, jpegs, boxes, clients, count))
            rate = count / (time.perf_counter() - start)
            memory = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
            figures = (
                own_rate,
                rate,
                100 * rate / own_rate,
                *1000 * np.percentile(latencies, [50, 99]),
            )
            rows.append([clients, count, *(f"{v:.0f}" for v in (*figures, int(memory[1]) / 1e3))])
    header = ["clients", "requests", "in process", "over HTTP", "%", "median ms", "p99 ms", "MB"]
    yield table(header, rows)
