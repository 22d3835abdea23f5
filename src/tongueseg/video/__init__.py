"""Following the tongue through the frames of a video or a camera."""
