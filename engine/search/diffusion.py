"""Diffusion (Iscen et al., 2017): likeness spreads from the query along a graph of mutual neighbours."""

import numpy as np

from inlier.engine.index.vectors import Centred
from inlier.engine.search.stored import highest

_NODES = 200  # the pictures nearest to the query
_NEIGHBOURS_SHARE = 0.1  # of those; two are joined if each has the other among its nearest
_PASSED_ON = 0.95  # of a node's likeness, at each step
_SHARPNESS = 3  # the power of the cosines that start it, so that the nearest count most


def diffused(cosines: np.ndarray, centred: Centred) -> np.ndarray:
    """Deal the highest cosines out again, in the order that diffusion gives. So a lone stranger sinks below a group."""
    nodes = highest(cosines, _NODES)
    if not (neighbours := int(_NEIGHBOURS_SHARE * len(nodes))):
        return cosines
    vectors = centred.at(nodes)
    edges = (vectors @ vectors.T).clip(0)
    np.fill_diagonal(edges, 0)
    is_near = edges >= np.partition(edges, -neighbours)[:, -neighbours, None]
    edges *= is_near & is_near.T
    scale = np.sqrt(edges.sum(axis=1)) + 1e-9
    spreading = np.eye(len(nodes)) - _PASSED_ON * edges / np.outer(scale, scale)
    likeness = np.linalg.solve(spreading, cosines[nodes].clip(0) ** _SHARPNESS)
    dealt = cosines.copy()
    dealt[nodes[np.lexsort((cosines[nodes], likeness))]] = np.sort(cosines[nodes])
    return dealt
