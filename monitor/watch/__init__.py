"""Repeats the pass, and acts on what it finds."""
