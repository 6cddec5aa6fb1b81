"""The gunner: a script that aims and fires, for profiles whose agent only moves."""
