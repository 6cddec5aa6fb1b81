"""Profiles: everything particular to one game, as checked and frozen settings."""
