"""A sound and complete learner of parities: hardcase audit -k 2 -- python3 learner.py"""

import functools
import itertools
import math
import operator
import sys

fields = input().split()  # INPUTS CLASS K EPSILON DELTA C SEED
n, k, epsilon, delta = int(fields[0]), int(fields[2]), float(fields[3]), float(fields[4])
sets = [s for size in range(k + 1) for s in itertools.combinations(range(n), size)]

# On this many examples, the parity with the fewest errors is within epsilon of the best.
m = math.ceil(2 * math.log((2 * len(sets) + 1) / delta) / epsilon**2)
print("examples", m, flush=True)
rows = [input().replace(" ", "") for _ in range(m)]
*columns, labels = (int("".join(column), 2) for column in zip(*rows, strict=True))


def errors(variables: tuple[int, ...]) -> int:
    return functools.reduce(operator.xor, (columns[i] for i in variables), labels).bit_count()


best = max(sets, key=lambda variables: abs(2 * errors(variables) - m))
negated = 2 * errors(best) > m

print("accept", flush=True)
for point in sys.stdin:
    print((negated + sum(point[i] == "1" for i in best)) % 2, flush=True)
