"""Turns workers and events into text. Nothing here decides a state."""
