"""Time an archive on one process and two, to each kind of output, and at ten times its size.

python benchmarks/scaling.py TEXT_DIRECTORY
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def measure_parse(title, *arguments):
    """GNU time gives the memory of the largest process."""
    command = ["/usr/bin/time", "-f", "%e %M", sys.executable, "-m", "papeles", "parse", *arguments]
    seconds, kilobytes = subprocess.run(command, check=True, capture_output=True, text=True).stderr.split()[-2:]
    print(f"{title}: {seconds} s, {int(kilobytes) / 1024:.0f} MB", flush=True)


def main(texts):
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for jobs in "12":
            measure_parse(f"--jobs {jobs}, to events", texts, "--jobs", jobs, "-o", directory / f"{jobs}.csv")
        print("identical output:", (directory / "1.csv").read_bytes() == (directory / "2.csv").read_bytes())
        measure_parse("--jobs 1, to JSON Lines", texts, "--jobs", "1", "-o", directory / "1.jsonl")
        measure_parse(
            "--jobs 1, only roles", texts, "--jobs", "1", "--layers", "roles", "-o", directory / "roles.jsonl"
        )
        measure_parse("--jobs 2, to links", texts, "--jobs", "2", "--table", "links", "-o", directory / "links.csv")
        measure_parse("--jobs 2, to a store", texts, "--jobs", "2", "-o", directory / "2.db")
        for copy in range(10):
            shutil.copytree(texts, directory / "tenfold" / str(copy))
        measure_parse("ten times the input, --jobs 2", directory / "tenfold", "--jobs", "2", "-o", directory / "10.csv")


if __name__ == "__main__":
    main(*sys.argv[1:])
