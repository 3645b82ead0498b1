"""Who the workers are and how each stands: the pass that every command shares."""
