"""The outcome of looking up one picture: is it in the library, or not?"""

from dataclasses import dataclass
from enum import StrEnum

from inlier.engine.results import Match, Results, Verdict

_SURE_INLIERS = 25  # another shot with as many needs no second look
_WORTH_A_LOOK = 0.5  # the score at which an unverified result is as likely right as wrong


class Outcome(StrEnum):
    MATCHED = "matched"
    NEEDS_A_LOOK = "needs a look"
    NOT_FOUND = "not found"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Lookup:
    query: str  # a path, or what to call a pasted picture
    results: Results | None = None
    error: str | None = None
    accepted: bool | None = None  # the user's last word, if there has been one

    @property
    def outcome(self) -> Outcome:
        if self.results is None:
            return Outcome.UNREADABLE
        if self.accepted is not None:
            return Outcome.MATCHED if self.accepted else Outcome.NOT_FOUND
        best = self.candidate
        if best and (best.verdict in (Verdict.IDENTICAL, Verdict.SAME_PHOTO) or best.inliers >= _SURE_INLIERS):
            return Outcome.MATCHED
        return Outcome.NEEDS_A_LOOK if best or self.note else Outcome.NOT_FOUND

    @property
    def note(self) -> str:
        """Say what the user decided, and why the answer may not be the whole truth."""
        decision = {True: "Accepted on review.", False: "Rejected on review.", None: ""}[self.accepted]
        return f"{decision} {self._caveat}".strip()

    @property
    def candidate(self) -> Match | None:
        """The best result, if it is worth accepting or rejecting."""
        if self.results and self.results.matches and self.results.matches[0].score > _WORTH_A_LOOK:
            return self.results.matches[0]
        return None

    @property
    def matches(self) -> list[Match]:
        """The verified results, or else the one that needs a look; none once the user has rejected them."""
        if self.results is None or self.accepted is False:
            return []
        verified = [match for match in self.results.matches if match.verified]
        return verified or ([self.candidate] if self.candidate else [])

    @property
    def _caveat(self) -> str:
        if self.results is None:
            return self.error or ""
        if self.results.unfinished:
            return "Indexing is unfinished, so some photos were not searched."
        if not self.results.searched:
            return "The library has no photos yet."
        if self.results.little_detail:
            return "There is too little detail to find anything but copies of the whole picture."
        return ""
