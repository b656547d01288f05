"""The halfspace with the fewest errors, as an integer program for two solvers.

Each takes the distinct rows z = y·(x, 1) with their counts, and gives its lower bound and its
errors after so many CPU seconds on one thread. None of the bounds is proved: all rest on
tolerances, and that of HiGHS holds only for halfspaces with a margin.
"""

import math
import time

import numpy as np
from timing import Array

# The least w·z of a row that is right, where columns are standardised and no |wᵢ| is above 1.
MARGIN = 1e-4


def highs(z: Array, counts: Array, seconds: float) -> tuple[int, int]:
    """The textbook big-M program."""
    import highspy

    model = highspy.Highs()
    model.silent()
    model.setOptionValue("threads", 1)
    model.setOptionValue("mip_feasibility_tolerance", 1e-7)
    w = model.addVariables(z.shape[1], lb=-1, ub=1)
    for row, count in zip(z, counts, strict=True):
        is_wrong = model.addBinary(obj=float(count))
        model.addConstr((w * row).sum() + (np.abs(row).sum() + MARGIN) * is_wrong >= MARGIN)
    end = time.process_time() + seconds
    model.cbMipInterrupt.subscribe(lambda event: event.interrupt(time.process_time() > end))
    model.run()
    info = model.getInfo()
    return _whole(info.mip_dual_bound, info.objective_function_value, counts)


def scip(z: Array, counts: Array, seconds: float) -> tuple[int, int]:
    """Indicator constraints, with cuts from infeasible subsystems, which are our cores."""
    import pyscipopt

    model = pyscipopt.Model()
    model.hideOutput()
    model.setParams({"timing/clocktype": 1, "limits/time": seconds})
    model.setParam("constraints/indicator/sepaalternativelp", True)
    w = [model.addVar(lb=None) for _ in range(z.shape[1])]
    for row, count in zip(z, counts, strict=True):
        is_right = pyscipopt.quicksum(x * weight for x, weight in zip(row, w, strict=True)) >= 1
        model.addConsIndicator(is_right, model.addVar(vtype="B", obj=float(count)), activeone=False)
    model.optimize()
    return _whole(model.getDualbound(), model.getPrimalbound(), counts)


def _whole(bound: float, errors: float, counts: Array) -> tuple[int, int]:
    return math.ceil(max(bound, 0) - 1e-6), round(min(errors, counts.sum()))
