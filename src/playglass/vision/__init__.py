"""From a frame and a title to a Scene, as the profile describes."""
