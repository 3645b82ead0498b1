"""Decides what a worker needs, and does the little that is safe to do."""

MAX_MESSAGE = 200_000  # characters
