"""Training configs: their schema, and how they are read and written."""
