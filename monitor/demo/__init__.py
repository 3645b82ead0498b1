"""A tour of babysit on a throwaway tmux server, with scripted workers in place of agents."""
