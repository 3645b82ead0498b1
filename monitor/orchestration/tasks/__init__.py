"""Runs shell and node tasks, and commits results."""
