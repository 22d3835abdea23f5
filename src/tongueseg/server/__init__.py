"""The HTTP API and the web page. Needs the `server` extra."""
