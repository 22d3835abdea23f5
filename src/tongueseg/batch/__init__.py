"""Segmenting many photos into a results folder, resumably, without losing a file."""
