"""A descriptor file as a query. What a picture would give is estimated from its bits, as far as they allow."""

from functools import cached_property

import numpy as np

from inlier.engine.cdvs.bitstream import Descriptor
from inlier.engine.cdvs.extract import Extraction
from inlier.engine.cdvs.gradients import unit_rows
from inlier.engine.cdvs.reconstruction import reconstruct
from inlier.engine.matching.view import View
from inlier.engine.model.file import Model
from inlier.engine.results import Position
from inlier.engine.search.comparison import Placed
from inlier.engine.search.views import FEW_FEATURES, with_flips
from inlier.engine.signatures.dense import dense_vector


class FileQuery:
    word_choices = 6  # twice a picture's, since an estimated descriptor often misses its word
    flip_gains = 0.7, 0.7  # or chance hits of the mirror image and the negative would crowd out its faint matches

    def __init__(self, descriptor: Descriptor, model: Model, key: bytes = b"") -> None:
        self.descriptor, self.length, self.size, self.key = descriptor, descriptor.length, descriptor.size, key
        self.extractor, self._ranker, self.position = model.extractor, model.ranker, Position()
        self.has_little_detail = len(descriptor.features) < FEW_FEATURES

    @cached_property
    def extraction(self) -> Extraction:
        """Only for a length that has words."""
        return reconstruct(self.descriptor.features, self._ranker.reconstruction_table)

    @cached_property
    def dense(self) -> np.ndarray:
        """Only for a length that has colour. The signs of the Fisher vector stand in for the vector."""
        scfv, colour = self.descriptor.scfv, self.descriptor.colour
        assert colour is not None
        signs = scfv.mean_signs * self.extractor.scfv.masks if self.length.masked else scfv.mean_signs
        return dense_vector(self.extractor.texture(unit_rows(signs.ravel())), colour, len(scfv.words))

    @cached_property
    def views(self) -> tuple[View, ...]:
        plain = View(lambda: self.descriptor.features)
        return with_flips(plain, lambda: self.extraction, self.extractor.ternary) if self.length.has_words else (plain,)

    def placed(self, view: View) -> Placed:
        return Placed.on(self.descriptor.features, self.size).seen_in(view)
