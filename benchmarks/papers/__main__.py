"""python -m benchmarks.papers [PAPER...]: run what is missing, then print the tables.

Each embedding and each trial is saved as it ends, so a run that is stopped loses only those under
way. Delete the work folder after changing a network.
"""

import argparse
import json
import os
import statistics
from collections import defaultdict
from pathlib import Path

from . import plan
from .runner import result_path, run_all


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.papers", description=__doc__)
    parser.add_argument("papers", nargs="*", metavar="PAPER", help=", ".join(plan.TITLES))
    parser.add_argument("--work", type=Path, default=Path(".cache/papers"))
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--runs", type=int, default=10, help="at most so many folds or seeds")
    parser.add_argument("--report", action="store_true", help="only print what is done")
    args = parser.parse_args()
    if unknown := set(args.papers) - set(plan.TITLES):
        parser.error(f"no such paper: {', '.join(unknown)}")
    papers = args.papers or plan.TITLES
    chosen = [trial for trial in plan.trials() if trial.paper in papers and trial.run < args.runs]
    (args.work / "results").mkdir(parents=True, exist_ok=True)
    if not args.report:
        missing = [trial for trial in chosen if not result_path(args.work, trial).exists()]
        run_all(sorted(missing, key=plan.urgency), args.work, args.workers)
    for paper in papers:
        print(f"\n{plan.TITLES[paper]}\n")
        print(table([trial for trial in chosen if trial.paper == paper], args.work))


def table(chosen, work):
    """Markdown: the mean and standard deviation of each cell, and its number of runs."""
    cells = defaultdict(lambda: defaultdict(list))
    for trial in chosen:
        if (path := result_path(work, trial)).exists():
            for name, figure in json.loads(path.read_text()).items():
                row, _, column = name.partition("\t")
                cells[row][column or f"{trial.data}, {trial.protocol}"].append(figure)
    columns = list(dict.fromkeys(column for row in cells.values() for column in row))
    rows = [["", *columns], ["---"] * (len(columns) + 1)]
    rows += [[name, *(_cell(row[column]) for column in columns)] for name, row in cells.items()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(figures):
    if len(figures) < 2:
        return f"{figures[0]:.1f}" if figures else ""
    return f"{statistics.mean(figures):.1f} ± {statistics.stdev(figures):.1f} ({len(figures)})"


if __name__ == "__main__":
    main()
