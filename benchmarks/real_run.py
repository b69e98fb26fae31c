"""`sequence`, deployed, with each assigned sequence answered by an unused real person's answer.

It ends when a sequence runs out. OED_REFERENCE_DATA names the folder of sequence_responses.csv.
"""

import argparse
import csv
import itertools
import os
import random
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.audit import audit_posterior
from benchmarks.browsers import deployed, services


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--seed", type=int, help="shuffle the real people; default: the file's order"
    )
    seed = parser.parse_args().seed
    with Path(os.environ["OED_REFERENCE_DATA"], "sequence_responses.csv").open() as file:
        rows = list(csv.DictReader(file))
    if seed is not None:
        random.Random(seed).shuffle(rows)
    unused, used = defaultdict(list), Counter[str]()
    for row in rows:
        unused[row["sequence"]].append(row["response"])

    with services() as (postgres, redis), deployed(["sequence"], postgres, redis) as deployment:
        summary = deployment.summary("sequence")
        print("person  sequence  EIG     answer  " + "  ".join(f"{m:6}" for m in summary["models"]))
        for number in itertools.count(1):
            state = deployment.join("sequence", f"person-{number}")
            design = state["trial"]["design"]
            sequence = design["sequence"]
            (eig,) = (row["eig"] for row in summary["designs"] if row["design"] == design)
            assert eig > summary["designs"][0]["eig"] - 1e-9, "not a highest-EIG design"
            if not unused[sequence]:
                break
            response = unused[sequence].pop(0)
            used[sequence] += 1
            deployment.answer(state, response)
            summary = deployment.summary("sequence")
            beliefs = "  ".join(f"{p:.4f}" for p in summary["models"].values())
            if number <= 15 or number % 25 == 0:
                print(
                    f"{number:6}  {sequence:8}  {eig:.4f}  {response:6}  {beliefs}",
                    *summary["warnings"],
                )
        print(f"{sequence} ran out after {used.total()} people. Used: {dict(used)}")
        print(*summary["warnings"], sep="\n")
        difference = audit_posterior(deployment, "sequence")
        print(f"`oed analyze` on the export is within {difference:.0e} of the live posterior.")


if __name__ == "__main__":
    main()
