"""A module for each labelling tool's format, with its reader and its writer."""
