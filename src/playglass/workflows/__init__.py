"""One function for each thing that a user does. The command line only parses and prints."""
