"""A black box for `hardcase spectrum --inputs 100 -- python3 data/black_box.py`."""

import sys

for line in sys.stdin:
    x = [character == "1" for character in line]
    value = (x[12] ^ x[40] ^ x[99]) if x[7] else (x[3] and x[64])
    print(int(value), flush=True)
