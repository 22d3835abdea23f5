"""What the service takes on."""

UPLOAD_BYTES = 32_000_000
UPLOAD_SECONDS = 60
PIXELS = 110_000_000
QUEUE = 48  # requests being uploaded, waiting or running
