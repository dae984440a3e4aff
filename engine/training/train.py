"""Photos to a model."""

from collections.abc import Collection, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from inlier.engine.errors import InlierError
from inlier.engine.images.formats import STILL_EXTENSIONS
from inlier.engine.indexing.scanning import pictures_in
from inlier.engine.model.file import Model
from inlier.engine.training.corpus import Corpus, OnProgress
from inlier.engine.training.decisions import train_reconstruction, train_thresholds, train_weights
from inlier.engine.training.draft import Draft, Procedure
from inlier.engine.training.fisher import train_global
from inlier.engine.training.local import train_relevance, train_ternary
from inlier.engine.training.locations import train_locations
from inlier.engine.training.ranking import train_ranking
from inlier.engine.training.verdicts import FEWEST_GROUPS, train_verdicts
from inlier.engine.training.vocabulary import train_vocabulary

FEWEST_PHOTOS = 200

# Each may use the tables of those before it.
PROCEDURES: dict[str, Procedure] = {
    "ternary": train_ternary,
    "relevance": train_relevance,
    "global": train_global,
    "vocabulary": train_vocabulary,
    "locations": train_locations,
    "weights": train_weights,
    "reconstruction": train_reconstruction,
    "ranking": train_ranking,
    "thresholds": train_thresholds,
    "verdicts": train_verdicts,
}
RANKER = "weights", "reconstruction", "ranking", "thresholds", "verdicts"  # the others fit the extractor


def train(
    folder: Path,
    groups: Sequence[Sequence[Path]] = (),
    *,
    seed: int = 0,
    features: int = 1_500_000,
    only: Collection[str] = tuple(PROCEDURES),
    base: Model | None = None,
    on_progress: OnProgress = lambda *_: None,
) -> tuple[Model, dict[str, Any]]:
    """Run the procedures named in `only`; the other tables come from `base`. Also gives their findings."""
    if unknown := set(only) - {*PROCEDURES, "ranker"}:
        raise InlierError(f"There is no procedure {unknown.pop()!r}. Choose from: {', '.join(PROCEDURES)}, ranker.")
    only = {*only, *RANKER} if "ranker" in only else only
    photos = [path for path in pictures_in(folder) if path.suffix.lower() in STILL_EXTENSIONS]
    if len(photos) < FEWEST_PHOTOS:
        raise InlierError(f"Training needs at least {FEWEST_PHOTOS} photos, and {folder} has {len(photos)}.")
    draft = Draft(Corpus(photos, groups, seed, features, on_progress), base)
    source = {
        "inlier": version("inlier"),
        "seed": seed,
        "photos": len(photos),
        "groups": len(groups),
        "features": features,
    }
    provenance = dict(base.provenance) if base else {}
    with threadpool_limits(1):  # the work is spread by photo, and sums then come out the same on every run
        for name, procedure in PROCEDURES.items():
            if name in only and (procedure is not train_verdicts or len(groups) >= FEWEST_GROUPS):
                procedure(draft)
                provenance[name] = source
    return Model(draft.extractor, draft.ranker, provenance), draft.findings
