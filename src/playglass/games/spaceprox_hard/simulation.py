"""The hard variant, whose rules are with those of the plain game."""

from playglass.games.spaceprox import simulation


class Simulation(simulation.Simulation):
    hard, fixed_terrain = True, False
