"""DRIVER mode: from a failed CI check to one precise instruction for its worker."""
