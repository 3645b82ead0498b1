"""A region as the lines and paragraphs that a person would read in it."""

from classifiers.profile import pattern
from classifiers.regions import Region

BORDERS = "─╌▔▄▀╭╮╰╯┌┐└┘│┃▌ "
BULLETS = "⎿∷■✕●⏺✦◆•ℹ▣△⬝. "


def lines_of(region: Region) -> dict[int, str]:
    bare = (phrase.strip(BORDERS) for phrase in region.phrases)
    return {row: text for row, text in zip(region.numbers, bare, strict=True) if text}


def paragraphs_of(region: Region) -> dict[int, str]:
    """By first row. A question ends its paragraph, and an option is never part of one."""
    paragraphs: dict[int, str] = {}
    first = last = -2
    for row, text in lines_of(region).items():
        apart = pattern(r"(?:[❯›>●] )?\d{1,2}\. ").match(text)
        if row == last + 1 and not apart and not paragraphs[first].endswith("?"):
            paragraphs[first] += f" {text}"
        else:
            paragraphs[first := row] = text
        last = row
    return paragraphs
