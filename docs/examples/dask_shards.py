"""Spread a search and a data set over a Dask cluster: `dask_shards.py TABLE FOLDER`.

Each worker needs `hardcase` on its PATH, and the table and folder at the same paths.
"""

import json
import secrets
import subprocess
import sys
from typing import Any

from dask.distributed import Client

SHARDS = 8


def hardcase(shard: int, words: list[str]) -> Any:
    command = ["hardcase", *words, "--shard", f"{shard}/{SHARDS}", "--threads", "1", "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main(table: str, folder: str) -> None:
    with Client() as client:  # a local cluster; give it your scheduler's address instead
        search = ["refute", table, "--class", "parity", "-k", "4"]
        found = client.gather(client.map(hardcase, range(SHARDS), words=search))
        best = min(found, key=lambda shard: shard["standing"])
        print(best["verdict"], best["names"], best["errors"], "errors, p =", best["p_value"])

        # The shards of a data set share one secret seed. Each is a folder, and they join in order.
        generate = ["generate", "hard3", "--seed", str(secrets.randbits(128)), "-o"]
        outputs = [[*generate, f"{folder}/{shard}"] for shard in range(SHARDS)]
        client.gather(client.map(hardcase, range(SHARDS), outputs))


if __name__ == "__main__":
    main(*sys.argv[1:])
