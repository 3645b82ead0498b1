"""`run:drive`: one process that takes a run as far as it can go."""
