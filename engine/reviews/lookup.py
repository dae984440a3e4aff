"""The outcome of looking up one picture: is it in the library, or not?"""

from dataclasses import dataclass
from enum import StrEnum

from inlier.engine.results import Doubt, Match, Reason, Results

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
        if best and best.verified and not self._doubt:
            return Outcome.MATCHED
        return Outcome.NEEDS_A_LOOK if best or self.note else Outcome.NOT_FOUND

    @property
    def note(self) -> str:
        """Say what the user decided or else what is in doubt, and give the caveat."""
        decision = {True: "Accepted on review.", False: "Rejected on review.", None: ""}[self.accepted]
        return " ".join(filter(None, [decision or self._doubt, self.caveat]))

    @property
    def candidate(self) -> Match | None:
        """The best result, if it is worth accepting or rejecting."""
        matches = self.results.matches if self.results else ()
        return next((match for match in matches if match.verified or match.doubt), None) or next(
            (match for match in matches[:1] if match.reason is Reason.LOOKALIKE and match.score > _WORTH_A_LOOK), None
        )

    @property
    def matches(self) -> list[Match]:
        """The verified results, or else the one that needs a look; none once the user has rejected them."""
        if self.results is None or self.accepted is False:
            return []
        verified = [match for match in self.results.matches if match.verified]
        return verified or ([self.candidate] if self.candidate else [])

    @property
    def _doubt(self) -> str:
        """Say what is in doubt about the candidate. That a sure match may even be the same photo needs no look."""
        best = self.candidate
        if best is None or (best.verified and best.doubt in (None, Doubt.SAME_PHOTO)):
            return ""
        return f"{(best.doubt or Doubt.SAME_SUBJECT).capitalize()}."

    @property
    def caveat(self) -> str:
        """Say why the search itself may not be the whole truth."""
        if self.results is None:
            return self.error or ""
        if self.results.unfinished:
            return "Indexing is unfinished, so some photos were not searched."
        if not self.results.searched:
            return "The library has no photos yet."
        if self.results.little_detail:
            return "There is too little detail to find anything but copies of the whole picture."
        return ""
