"""Policies: loading one, and playing it with the settings that it was trained with."""
