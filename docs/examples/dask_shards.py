"""Spread a search and a data set over a Dask cluster: `dask_shards.py TABLE FOLDER`.

Each worker needs `hardcase` on its PATH, and the table and folder at the same paths.
"""

import json
import secrets
import subprocess
import sys

from dask.distributed import Client

SHARDS = 8


def hardcase(words: list[str], stdin: bytes = b"") -> bytes:
    command = ["hardcase", *words, "--threads", "1", "--json"]
    return subprocess.run(command, check=True, input=stdin, stdout=subprocess.PIPE).stdout


def shard(index: int, words: list[str]) -> bytes:
    return hardcase([*words, "--shard", f"{index}/{SHARDS}"])


def main(table: str, folder: str) -> None:
    with Client() as client:  # a local cluster; give it your scheduler's address instead
        search = ["refute", table, "--class", "parity", "-k", "4"]
        parts = client.gather(client.map(shard, range(SHARDS), words=search))
        whole = json.loads(hardcase([*search, "--merge", "-"], b"".join(parts)))
        print(whole["verdict"], whole["findings"])

        # The shards of a data set share one secret seed. Each is a folder, and they join in order.
        generate = ["generate", "hard3", "--seed", str(secrets.randbits(128)), "-o"]
        outputs = [[*generate, f"{folder}/{index}"] for index in range(SHARDS)]
        client.gather(client.map(shard, range(SHARDS), outputs))


if __name__ == "__main__":
    main(*sys.argv[1:])
