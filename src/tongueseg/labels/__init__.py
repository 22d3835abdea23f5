"""A codec for each annotation format, and fitting a label to its photo."""
