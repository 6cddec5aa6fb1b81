"""A source and a pilot joined into an environment."""
