"""Sources run N copies of a game: they take Controls and yield the next Scene."""
