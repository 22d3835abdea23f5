"""Finding, pairing, splitting and checking labelled sets."""
