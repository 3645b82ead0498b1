"""Gathers facts from tmux, processes, git and ao. Nothing here changes a worker."""
