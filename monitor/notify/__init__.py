"""Carries alerts to a person: one small module a channel, and the outbox that feeds them."""
