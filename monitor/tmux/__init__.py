"""Talks to one tmux server: lists and reads its panes, and types into them."""
