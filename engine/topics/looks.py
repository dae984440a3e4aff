"""How photos look as a whole, by the best vectors that a library has. Broad topics are grouped and checked by them."""

from typing import NamedTuple

import numpy as np

from inlier.engine.cdvs.gradients import unit_rows
from inlier.engine.index.vectors import Vectors
from inlier.engine.kinds import DENSE, VECTORS
from inlier.engine.results import Network
from inlier.engine.store import photos
from inlier.engine.store.connection import Reader

# For each kind of vector, best first: the cosine with the rest of a topic from which a photo visibly belongs to it.
_BELONGS_FROM = {VECTORS[Network.WORDS]: 0.45, VECTORS[Network.LOOKALIKES]: 0.45, DENSE.name: 0.5}
_NEARLY_ALL = 0.9  # of the pictures must have a network's vector, or it is still being filled in


class Looks(NamedTuple):
    vectors: Vectors
    belongs_from: float

    @classmethod
    def best_in(cls, reader: Reader) -> Looks:
        for kind in _BELONGS_FROM:
            vectors = Vectors.none().brought_up_to_date(reader, kind)
            if len(vectors.ids) >= _NEARLY_ALL * photos.count_present(reader):
                break
        return cls(vectors, _BELONGS_FROM[kind])

    def of(self, pictures: np.ndarray) -> np.ndarray:
        """Give each picture's vector, centred and of length 1, or zeros if it has none."""
        looks = np.zeros((len(pictures), self.vectors.values.shape[1]), np.float32)
        has, places = self.vectors.places_of(pictures)
        # The plain mean, since `Vectors.centred` leaves a small library's photos all alike under the words model.
        looks[has] = unit_rows(self.vectors.at(places) - self.vectors.total / len(self.vectors.ids))
        return looks
