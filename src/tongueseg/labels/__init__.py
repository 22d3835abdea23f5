"""Labelled photos: finding, reading, checking and converting them."""
