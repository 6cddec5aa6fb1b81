"""The studio: a local web page on which a profile is made by pointing at the game."""
