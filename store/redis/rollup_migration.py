"""Converts the rollups of format 1, which counted labels of mood. Each label counts as certain."""

import numpy as np

from ...core.durations import MINUTE
from ...core.post import EMOTIONS, LABELS
from ...core.settings.topics import MEASURES
from ..toward import CERTAIN
from . import rollup_rows as layout
from .distinct_counts import STEPS
from .rollup_writer import POLES
from .transaction import Transaction
from .workspace import Workspace

# Its class is an index into CLASSES. Its counts: posts, authors, folded, and negativity in percent.
OLD_ROW = np.dtype([("bucket", "u1"), ("class", "u1"), ("facet", "<u4"), ("counts", "<i4", 4)])
CHUNKS_AT_ONCE = 50


def move_rollups(space: Workspace, transaction: Transaction) -> bool:
    """Converts a few chunks, and says whether there were any."""
    for step in STEPS:
        chunks = list(map(int, space.redis.zrange(space.key(f"rollups:{step}"), 0, CHUNKS_AT_ONCE)))
        for chunk in chunks:
            old_key = f"rollups:{step}:{chunk}"
            if fields := _converted(space.redis.hgetall(space.key(old_key)), step):
                transaction.put(layout.chunk_key(step, chunk), fields)
                transaction.call("ZADD", layout.index_key(step), chunk, chunk)
            transaction.call("UNLINK", old_key)
            transaction.call("ZREM", f"rollups:{step}", chunk)
        if chunks:
            return True
    return False


def _converted(fields: dict[bytes, bytes], step: int) -> dict[int, bytes]:
    held = [np.frombuffer(value[layout.HEADER_BYTES :], OLD_ROW) for value in fields.values()]
    if not held:
        return {}
    old, series = np.concatenate(held), np.repeat(list(map(int, fields)), list(map(len, held)))
    posts, authors, folded, percent = old["counts"].T.astype(np.int64)
    labels = [posts * (old["class"] == pole) for _ in MEASURES for pole in POLES]
    negativity = CERTAIN * (percent / 100 if step == MINUTE else folded * (old["class"] == 0))
    values = [
        *(posts, authors, folded, *labels),
        *[0 * posts] * len(EMOTIONS),
        *(CERTAIN * count for count in labels),
        *[np.rint(negativity)] * len(MEASURES),
    ]
    state = np.where(old["class"] < len(LABELS), layout.LEGACY, layout.UNSCORED)
    kinds = layout.kinds(np.full(len(old), -1), [state] * len(MEASURES))
    buckets = old["bucket"].astype(np.int64)
    (rows,) = layout.summed_rows(series, buckets, kinds, old["facet"], values).values()
    return {number: bytes(layout.HEADER_BYTES) + value for number, value in rows.items()}
