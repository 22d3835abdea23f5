"""Helpers that know nothing of tongues."""
