"""Trials in parallel processes, each saved as it ends."""

import json
import multiprocessing
import os
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait

from tqdm import tqdm

from . import trials, vectors


def run_all(missing, work, workers):
    """The embeddings first, and meanwhile the trials that need none of them."""
    needed = dict.fromkeys(vectors.MAKERS.get(trial.features) for trial in missing)
    makers = [maker for maker in needed if maker and not (work / f"{maker}.done").exists()]
    if set(makers) - {"RoBERTa"}:
        vectors.write_stream_text(work)
    # A worker has one thread, which makes a trial repeatable and its CPU time comparable.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with (
        ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool,
        tqdm(total=len(makers) + len(missing), disable=None) as bar,
    ):
        threads = max(1, workers // 3)
        running = {pool.submit(vectors.make, work, maker, threads): maker for maker in makers}
        while missing or running:
            unmade = set(running.values()) - {None}
            ready = [trial for trial in missing if vectors.MAKERS.get(trial.features) not in unmade]
            for trial in ready[: max(0, workers - len(running))]:
                missing.remove(trial)
                running[pool.submit(run_one, trial, work)] = None
            for job in wait(running, return_when=FIRST_COMPLETED).done:
                del running[job]
                job.result()
                bar.update()


def run_one(trial, work):
    path = result_path(work, trial)
    path.with_suffix(".partial").write_text(json.dumps(trials.run(trial, work)))
    path.with_suffix(".partial").replace(path)


def result_path(work, trial):
    return work / "results" / trial.file
