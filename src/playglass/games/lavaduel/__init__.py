"""Lava duel: sumo with guns, after the 2017 project TU.Diplomna. Only lava hurts."""
