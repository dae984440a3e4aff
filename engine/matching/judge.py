"""The small networks that turn the named evidence about a pair into the probability of each explanation."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, Self

import numpy as np

Evidence = dict[str, float]  # about one pair, by name
APPEARANCE = "appearance"  # the cosine of the lookalikes' vectors. No judge weighs it, since most libraries lack it.


class Explanation(StrEnum):
    """Why the keypoints of two pictures match."""

    COPY = "copy"  # one exposure, perhaps cropped or edited
    PRINT = "print"  # one is a shot of the other, on paper or on a screen
    OTHER_SHOT = "other shot"  # two exposures of one thing
    LOGO = "logo"  # something that was added to both
    FORM = "form"  # a template with different contents
    CHANCE = "chance"


class Look(StrEnum):
    """What a pair is judged on."""

    POSITIONS = "positions"  # all that a descriptor file allows
    THUMBNAIL = "thumbnail"
    FILE = "file"  # costs much more than the thumbnail, and sees more


Chances = dict[Explanation, float]


@dataclass(frozen=True)
class Judge:
    """A network with one hidden layer of rectified units, and a softmax."""

    usual: Mapping[str, float]  # the mean of each piece of evidence, which stands in where it can't be measured
    spread: Mapping[str, float]  # its standard deviation
    into_hidden: Mapping[str, list[float]]  # by evidence, a weight for each unit
    hidden_bias: list[float]
    out_of_hidden: Mapping[str, list[float]]  # by explanation, likewise
    bias: Mapping[str, float]  # by explanation

    def chances(self, evidence: Mapping[str, float]) -> Chances:
        values = np.array([evidence.get(name, usual) for name, usual in self.usual.items()])
        return dict.fromkeys(Explanation, 0.0) | dict(
            zip(self.explanations, self.probabilities(values).tolist(), strict=True)
        )

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        """Judge a row or rows of evidence, in the order of `usual`. The result's order is that of `explanations`."""
        usual, spread, into_hidden, hidden_bias, out_of_hidden, bias = self._arrays
        standard = ((values - usual) / spread).clip(-FARTHEST, FARTHEST)
        scores = np.maximum(standard @ into_hidden + hidden_bias, 0) @ out_of_hidden + bias
        odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)

    @cached_property
    def explanations(self) -> list[Explanation]:
        return [*map(Explanation, self.bias)]

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, ...]:
        by_evidence = ([table[name] for name in self.usual] for table in (self.usual, self.spread, self.into_hidden))
        out_of_hidden = np.array([self.out_of_hidden[name] for name in self.bias], float).T
        tables = *by_evidence, self.hidden_bias, out_of_hidden, [*self.bias.values()]
        return tuple(np.array(table, float) for table in tables)

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any]) -> Self:
        """Raise ValueError, TypeError or KeyError unless the parts fit together."""
        judge = cls(**parts)
        if min(judge.spread.values()) <= 0 or not np.isfinite([*judge.chances({}).values()]).all():
            raise ValueError("The judge gives no probabilities.")
        return judge


FARTHEST = 5  # standard deviations; beyond them a network only guesses
Judges = Mapping[str, Judge]  # by look
