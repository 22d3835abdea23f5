"""Photos in; PNG, JPEG, text, tables and HTML in and out."""
