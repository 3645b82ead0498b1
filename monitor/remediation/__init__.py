"""Decides what a worker needs, and does the little that is safe to do."""
