"""Replays a process against its journal."""
