"""Fitting a judge to measured examples, and calibrating it on those that it did not see."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier

from inlier.engine.matching.judge import FARTHEST, Judge, Look
from inlier.engine.training.examples.collection import Measured

_FOLDS = 5  # each gives a network, and the judge is their mean, which errs less on what is new to it
_UNITS, _DECAY = 48, 0.15
_STAGES = (0.003, 20), (0.0005, 6)  # learning rates, each with its epochs; the slow end lets the weights settle
_JITTER = 0.12  # standard deviations, added to the evidence so that no judge leans on a quirk of the made pairs
_REPEATS = 6  # of each example, with other jitter
_DECIMALS = 4


class Fit(NamedTuple):
    judge: Judge
    examples: list[Measured]
    values: np.ndarray  # example x evidence
    held_out: np.ndarray  # example x the judge's explanations: the probabilities from the fold that left it out


def fit_judge(measured: Sequence[Measured], look: Look, random: np.random.Generator) -> Fit:
    examples = [example for example in measured if look in example.evidence]
    names = list(dict.fromkeys(name for example in examples for name in example.evidence[look]))
    values = np.array([[example.evidence[look].get(name, np.nan) for name in names] for example in examples])
    usual, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0) + 0.01
    values = np.where(np.isnan(values), usual, values)
    standard = ((values - usual) / spread).clip(-FARTHEST, FARTHEST).astype(np.float32)
    given = [example.explanation.value for example in examples]
    explanations, firsts, labels = np.unique(given, return_index=True, return_inverse=True)

    networks, scores = [], np.empty((len(examples), len(explanations)))
    for seen, unseen in GroupKFold(_FOLDS).split(standard, groups=[example.source for example in examples]):
        # Among few examples, a rare explanation may lie wholly in one fold.
        taught = np.concatenate([seen, firsts[~np.isin(labels[firsts], labels[seen])]])
        networks.append(network := _fit_network(standard[taught], labels[taught], random))
        (into, out_of), (hidden_bias, bias) = network.coefs_, network.intercepts_
        scores[unseen] = np.maximum(standard[unseen] @ into + hidden_bias, 0) @ out_of + bias
    sharpness = _calibration(scores, labels)

    def listed(table: np.ndarray) -> Any:
        return table.astype(float).round(_DECIMALS).tolist()

    # The mean of the networks' scores is the score of one network that has all their units.
    gain = sharpness / _FOLDS
    judge = Judge(
        dict(zip(names, listed(usual), strict=True)),
        dict(zip(names, listed(spread), strict=True)),
        dict(zip(names, listed(np.hstack([each.coefs_[0] for each in networks])), strict=True)),
        listed(np.concatenate([each.intercepts_[0] for each in networks])),
        dict(
            zip(explanations.tolist(), listed(gain * np.vstack([each.coefs_[1] for each in networks]).T), strict=True)
        ),
        dict(
            zip(
                explanations.tolist(),
                listed(gain * np.sum([each.intercepts_[1] for each in networks], axis=0)),
                strict=True,
            )
        ),
    )
    return Fit(judge, examples, values, _softmax(sharpness * scores))


def _fit_network(standard: np.ndarray, labels: np.ndarray, random: np.random.Generator) -> MLPClassifier:
    repeated = np.tile(standard, (_REPEATS, 1))
    jittered = repeated + _JITTER * random.standard_normal(repeated.shape, np.float32)
    network = MLPClassifier(
        (_UNITS,),
        alpha=_DECAY,
        batch_size=min(512, len(repeated)),
        warm_start=True,
        random_state=random.integers(2**31),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # it is stopped early on purpose
        for rate, epochs in _STAGES:
            network.set_params(learning_rate_init=rate, max_iter=epochs).fit(jittered, np.tile(labels, _REPEATS))
    return network


def _calibration(scores: np.ndarray, labels: np.ndarray) -> float:
    """Find the factor on the scores that makes the held-out labels likeliest: temperature scaling."""
    return max(np.geomspace(0.25, 4, 41), key=lambda factor: log_likelihood(_softmax(factor * scores), labels))


def log_likelihood(probabilities: np.ndarray, labels: np.ndarray) -> float:
    return float(np.log(probabilities[np.arange(len(labels)), labels] + 1e-9).mean())


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
