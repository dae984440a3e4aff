"""Training for verdicts: a judge for each look, from made and real pairs."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from inlier.engine.matching.judge import Explanation, Look
from inlier.engine.matching.verdict import MATCH, MATCH_FROM, ONE_EXPOSURE, SAME_PHOTO_FROM, SURE
from inlier.engine.training.draft import Draft
from inlier.engine.training.examples.collection import STRANGER, Measured, examples, measure
from inlier.engine.training.judges import Fit, fit_judge, log_likelihood

FEWEST_GROUPS = 50  # made pairs can't teach what a real second view is like
_CALIBRATION_BINS = np.array([0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98])


def train_verdicts(draft: Draft) -> None:
    fit_judges(draft, list(draft.corpus.each("Measuring pairs", partial(measure, draft=draft), examples(draft))))


def fit_judges(draft: Draft, measured: Sequence[Measured]) -> None:
    random = draft.corpus.random("judges")
    draft.corpus.on_progress("Fitting the judges", 0, 0)
    measured = _with_strangers_sorted(fit_judge(measured, Look.FILE, random))
    fits = {look: fit_judge(measured, look, random) for look in Look}
    draft.put_in_ranker(judges={look.value: fit.judge for look, fit in fits.items()})
    draft.findings["judges"] = {
        look: {
            "families": _by_family(fit, look),
            "calibration": _calibration(fit),
            "importance": _importance(fit, random),
        }
        for look, fit in fits.items()
    }


def _with_strangers_sorted(first: Fit) -> list[Measured]:
    """Real photos share logos too, and a collection has its duplicates. A first judge says which strangers do."""
    match, logo, chance = (_chance_of(kinds, first) for kinds in (MATCH, [Explanation.LOGO], [Explanation.CHANCE]))
    return [
        example._replace(explanation=Explanation.LOGO)
        if example.family == STRANGER and logo[at] > chance[at]
        else example
        for at, example in enumerate(first.examples)
        if example.family != STRANGER or match[at] < SURE
    ]


def _chance_of(explanations: Sequence[Explanation], fit: Fit) -> np.ndarray:
    return fit.held_out[:, np.isin(fit.judge.explanations, explanations)].sum(axis=1)


def _by_family(fit: Fit, look: Look) -> dict[str, dict[str, float]]:
    """Give the shares of each family's held-out pairs that the judge would verify, and call the same photo."""
    claims = np.column_stack(
        [_chance_of(MATCH, fit) >= MATCH_FROM[look], _chance_of(ONE_EXPOSURE, fit) >= SAME_PHOTO_FROM[look]]
    )
    places = defaultdict(list)
    for at, example in enumerate(fit.examples):
        places[example.family].append(at)
    return {
        family: {
            "pairs": len(some),
            **dict(zip(("verified", "same photo"), claims[some].mean(axis=0).tolist(), strict=True)),
        }
        for family, some in places.items()
    }


def _calibration(fit: Fit) -> np.ndarray:
    """Give rows of a held-out probability of a match, and the share of such pairs that are matches."""
    said, true = _chance_of(MATCH, fit), np.array([example.explanation in MATCH for example in fit.examples])
    bins = np.digitize(said, _CALIBRATION_BINS)
    return np.array([[said[bins == at].mean(), true[bins == at].mean()] for at in np.unique(bins)])


def _importance(fit: Fit, random: np.random.Generator) -> dict[str, float]:
    """Give the log-likelihood that is lost when each piece of evidence is shuffled, greatest first."""
    labels = np.array([fit.judge.explanations.index(example.explanation) for example in fit.examples])
    whole, losses = log_likelihood(fit.judge.probabilities(fit.values), labels), {}
    for column, name in enumerate(fit.judge.usual):
        shuffled = fit.values.copy()
        random.shuffle(shuffled[:, column])
        losses[name] = whole - log_likelihood(fit.judge.probabilities(shuffled), labels)
    return dict(sorted(losses.items(), key=lambda loss: -loss[1]))
