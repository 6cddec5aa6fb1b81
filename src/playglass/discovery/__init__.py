"""Work out a profile by playing a game."""
