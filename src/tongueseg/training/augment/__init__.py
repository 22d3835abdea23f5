"""Data augmentation: geometry, appearance and synthetic scenes."""
