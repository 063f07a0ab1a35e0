"""Adds posts to the rollups, whose layout is in rollup_rows.py.

What a post adds depends only on its stored columns, so taking it out again is exact.
"""

import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from ...core.durations import DAY, MINUTE
from ...core.post import EMOTIONS
from ...core.settings.topics import MEASURES
from ..columns import flat, pairs
from ..toward import CERTAIN, Sentiments, by_pair
from . import rollup_rows as layout
from .distinct_counts import FOLDED_BIT, STEPS
from .rollup_rows import Numbers
from .transaction import Transaction

# The indexes of negative and positive in LABELS.
POLES = (0, 2)


def add_rollups(transaction: Transaction, table: pa.Table, sign: int = 1) -> None:
    """Counts the table's posts in each of their series, or with a sign of -1 takes them out."""
    rows, series = pairs(table)
    if not len(rows):
        return
    times, date_only, genre, emotion = (
        flat(table, name)[rows] for name in ("time", "date_only", "genre", "emotion")
    )
    firsts, facets = flat(table, "firsts"), _facets(transaction, table)[rows]
    measures = list(map(by_pair(table).__getitem__, MEASURES))
    # Release 0.1 counted no genre and no emotion, and its posts have none.
    kinds = layout.kinds(genre, list(map(_states, measures)))
    same_at_every_step = [
        *(one.labels == pole for one in measures for pole in POLES),
        *(emotion == index for index in range(len(EMOTIONS))),
        *(np.rint(part * CERTAIN) for one in measures for part in one.modelled.T[list(POLES)]),
    ]
    for bit, step in enumerate(STEPS):
        folded = firsts >> FOLDED_BIT & 1
        if step < DAY:
            # Posts with no time of day would make a spike at midnight.
            folded &= ~date_only
        values = [np.ones(len(rows)), firsts >> bit & 1, folded, *same_at_every_step]
        values += [folded * _negativity(one, step) for one in measures]
        signed = values if sign > 0 else [-1.0 * value for value in values]
        buckets = (times // step).astype(np.int64)
        for chunk, fields in layout.summed_rows(series, buckets, kinds, facets, signed).items():
            transaction.update("add", layout.chunk_key(step, chunk), fields)
            transaction.call("ZADD", layout.index_key(step), chunk, chunk)


def _states(sentiments: Sentiments) -> Numbers:
    cases = [sentiments.labels < 0, sentiments.legacy, sentiments.corrected]
    return np.select(cases, [layout.UNSCORED, layout.LEGACY, layout.CORRECTED], layout.MODELLED)


def _negativity(sentiments: Sentiments, step: int) -> Numbers:
    negativity = np.rint(sentiments.counted[:, 0] * CERTAIN)
    if step == MINUTE and (legacy := sentiments.legacy).any():
        # Release 0.1 did keep this one sum of probabilities, in whole percent.
        percent = np.nan_to_num(100 * sentiments.probabilities[legacy, 0]).round()
        negativity[legacy] = percent * (CERTAIN // 100)
    return np.asarray(negativity)


def _facets(transaction: Transaction, table: pa.Table) -> NDArray[np.uint32]:
    """Each post's facet."""
    platforms = table["platform"].combine_chunks().dictionary_encode()
    languages = table["language"].combine_chunks().dictionary_encode()
    width = len(languages.dictionary)
    both = platforms.indices.to_numpy().astype(np.int64) * width + languages.indices.to_numpy()
    distinct, facet_of = np.unique(both, return_inverse=True)
    names = [
        msgspec.json.encode([str(platforms.dictionary[on]), str(languages.dictionary[spoken])])
        for on, spoken in zip(*np.divmod(distinct, width), strict=True)
    ]
    codes = list(map(xxh32_intdigest, names))
    transaction.put("facets", dict(zip(codes, names, strict=True)))
    return np.array(codes, np.uint32)[facet_of]
