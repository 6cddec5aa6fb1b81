"""Learners. They know arrays and the sizes of spaces, and nothing of games."""
