"""The results folder: one outline for each photo, and the files that derive from it."""
