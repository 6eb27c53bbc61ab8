"""Time the explorer's pages on a store, alone and during an upload, and measure a whole download's memory.

    python benchmarks/explorer.py COPY_OF_STORE.db [--upload FILE] [--download]

`--upload` adds the file to the store. Memory and CPU time are read from /proc, so this runs on Linux only.
"""

import argparse
import re
import signal
import statistics
import subprocess
import sys
import time
from pathlib import Path

import httpx2

from papeles.store.database import open_store
from papeles.store.entities import list_entities
from papeles.store.questions import QUESTIONS

REPEAT_COUNT = 3


def list_addresses(store_path: Path, client: httpx2.Client) -> list[str]:
    """Return every kind of page, with the commonest words and names, which are the slowest."""
    with open_store(store_path) as store:
        person, body, place = (
            list_entities(store, kind, limit=1).items[0] for kind in ("person", "organization", "location")
        )
    searches = ["", "q=de", "q=de+la+que", "q=acusar", f"q={person.name}", f"person={body.id}", "page=5000"]
    searches += ["factuality=asserted", "since=2020", "q=decir&factuality=asserted&event_type=speech"]
    row_id = re.findall(r'href="/rows/([\w-]+)#', client.get("/search?q=acusar").text)[0]
    return [
        *("/", "/entities", "/entities?q=de", "/entities?page=500", "/documents", "/corrections", "/add"),
        *(f"/search?{search}" for search in searches),
        *(f"/entities/{entity.id}" for entity in (person, body, place)),
        *(f"/questions/{key}" + f"?name={body.id}" * question.needs_entity for key, question in QUESTIONS.items()),
        *("/questions/statements?q=de", f"/rows/{row_id}"),
    ]


def read_cpu_seconds(process_id: int) -> float:
    return time.clock_gettime((~process_id << 3) | 2)  # Linux's clock id for another process's CPU time


def time_pages(client: httpx2.Client, process_id: int, addresses: list[str]) -> None:
    print("wall ms   CPU ms  (medians)")
    for address in addresses:
        samples = []
        for _ in range(REPEAT_COUNT):
            wall, cpu = time.perf_counter(), read_cpu_seconds(process_id)
            client.get(address).raise_for_status()
            samples.append((time.perf_counter() - wall, read_cpu_seconds(process_id) - cpu))
        wall, cpu = (1000 * statistics.median(column) for column in zip(*samples, strict=True))
        print(f"{wall:7.0f} {cpu:8.0f}  {address}", flush=True)


def read_private_megabytes(process_id: int) -> int:
    """Sum over the process and its children. The store's memory-mapped pages are left out."""
    children = Path(f"/proc/{process_id}/task/{process_id}/children").read_text().split()
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in (process_id, *children))
    return sum(int(size) for status in statuses for size in re.findall(r"RssAnon:\s*(\d+)", status)) // 1024


def measure_download(client: httpx2.Client, process_id: int, max_rows: int = 200_000) -> None:
    print("    rows      MB  seconds")
    start = time.perf_counter()
    with client.stream("GET", "/export.csv") as response:
        for index, _ in enumerate(line for line in response.iter_lines() if re.search(r",(True|False),", line)):
            if index % (max_rows // 5) == 0:
                print(f"{index:8} {read_private_megabytes(process_id):7} {time.perf_counter() - start:8.1f}")
            if index == max_rows:
                break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("--upload", type=Path)
    parser.add_argument("--download", action="store_true")
    arguments = parser.parse_args()
    command = [sys.executable, "-m", "papeles", "explore", arguments.store, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            base_url, _, token = server.stdout.readline().split()[1].partition("/?token=")
            client = httpx2.Client(
                base_url=base_url, headers={"Authorization": f"Bearer {token}"}, timeout=None, trust_env=False
            )
            if arguments.download:
                return measure_download(client, server.pid)
            addresses = list_addresses(arguments.store, client)
            if arguments.upload:
                client.post("/add", files={"files": (arguments.upload.name, arguments.upload.read_bytes())})
            time_pages(client, server.pid, addresses)
            if arguments.upload:
                print("The upload", "was still running." if "data-active" in client.get("/imports").text else "ended.")
        finally:
            server.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
