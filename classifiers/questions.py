"""Finds the question with which an answer hands the turn to a person."""

from classifiers.profile import pattern
from classifiers.prose import BULLETS, paragraphs_of
from classifiers.regions import Region

_CHOICES = 6
_CHOICE = r"(?:\d{1,2}[.)]|[A-Da-d][.)]|[-*•]) "
# Not `x ? a : b`, `WHERE id = ?` or Rust's `read()?`.
_ASKS = r"(?:[\w\"'`”’*]|(?<=[^(])\))[?？]"
_TO_THE_READER = (
    r"(?i)(?:^|[.!:—] )(?:shall|should|would you|do you|want me|can (?:you|i)|could you|may i|"
    r"which|how (?:would|do) you|what (?:would|do) you|are you)\b[^?]{0,300}\?"
)


def closing_question(turn: Region) -> str:
    """The last paragraph, if it asks something, with any short list of choices below it."""
    paragraphs = list(paragraphs_of(turn.tail(24)).values())
    choices: list[str] = []
    while paragraphs[1:] and len(choices) < _CHOICES and pattern(_CHOICE).match(paragraphs[-1]):
        choices.insert(0, paragraphs.pop())
    if not paragraphs or paragraphs[-1].startswith(("❯", "›", ">")):  # the person's own words
        return ""
    last = paragraphs[-1]
    ends_so = any(pattern(rf"{_ASKS}[^\w;]{{0,4}}$").search(text) for text in (last, *choices[-1:]))
    last = last.lstrip(BULLETS)
    return " ".join([last, *choices]) if ends_so or pattern(_TO_THE_READER).search(last) else ""
