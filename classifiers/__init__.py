"""A screen in, a reading out. Nothing here touches tmux, a process or the clock."""

from classifiers.catalog import Catalog, load_catalog
from classifiers.profile import Profile, ProfileError
from classifiers.reading import Reading
from classifiers.rules import classify, read
from classifiers.screen import Screen
from classifiers.states import State

__all__ = [
    "Catalog",
    "Profile",
    "ProfileError",
    "Reading",
    "Screen",
    "State",
    "classify",
    "load_catalog",
    "read",
]
