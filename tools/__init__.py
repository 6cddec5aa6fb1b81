"""Tools for those who keep the project."""
