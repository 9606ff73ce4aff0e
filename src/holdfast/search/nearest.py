"""The chunks that are nearest in meaning. It needs numpy, so keyword search never imports it."""

import numpy as np

from holdfast.index.corpus import Corpus
from holdfast.index.embedder import Floats
from holdfast.search.bm25 import spread


def nearest(cosines: Floats, corpus: Corpus, hidden: set[int], count: int) -> list[int]:
    """The places of the nearest chunks that are not hidden."""
    order = np.argsort(-cosines)
    if hidden:
        shown = np.ones(len(corpus.documents), dtype=bool)
        shown[list(hidden)] = False
        order = order[shown[np.asarray(corpus.owners)[order]]]
    return spread(order.tolist(), corpus, count)
