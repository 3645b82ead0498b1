"""Finds the failure that matters in a CI log."""
