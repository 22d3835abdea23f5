"""From an outline to numbers: zones, colour, shape, texture and photo quality."""
