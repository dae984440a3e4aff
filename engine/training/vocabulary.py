"""Training for visual words: a whitening learned from inliers, then two levels of k-means."""

from dataclasses import replace

import numpy as np

from inlier.engine.signatures.layout import BITS
from inlier.engine.signatures.words import Vocabulary
from inlier.engine.training.clusters import chunks, kmeans
from inlier.engine.training.draft import Draft

_BRANCHES = _LEAVES = 128
_MOST_FEATURES = 1_500_000


def train_vocabulary(draft: Draft) -> None:
    random = draft.corpus.random("vocabulary")
    centre, _, axes = draft.components
    rotation = np.linalg.qr(random.normal(size=(BITS, BITS))).Q  # gives every bit of a residual a like share
    vocabulary = Vocabulary(centre, axes[:, :BITS] @ rotation, np.empty(0), np.empty(0))

    vectors = np.concatenate([vocabulary.embed(chunk) for chunk in chunks(draft.descriptors[:_MOST_FEATURES])])
    top = kmeans(vectors[:200_000], _BRANCHES, random, rounds=20)
    branch_of = top.predict(vectors)
    leaves = []
    for branch, centre in enumerate(top.cluster_centers_):
        draft.corpus.on_progress("Growing the vocabulary", branch + 1, _BRANCHES)
        leaves.append(kmeans(np.vstack([centre, vectors[branch_of == branch]]), _LEAVES, random).cluster_centers_)
    draft.put(vocabulary=replace(vocabulary, branches=top.cluster_centers_, leaves=np.array(leaves, np.float16)))
