"""Watches AI coding agents in tmux: observe, classify, track, decide, act."""
