"""The learners by name, and which one is the default."""

import numpy as np

from playglass.kinds import Registry
from playglass.learn.contract import Elapsed, Learner, Model, Setup
from playglass.learn.dqn import DqnLearner
from playglass.learn.ppo import PpoLearner
from playglass.learn.qnet import OnlineLearner
from playglass.learn.qtable import TableLearner
from playglass.learn.rollout import RolloutBuffer
from playglass.learn.setq.learner import SetLearner

LEARNERS: Registry[Learner] = Registry(Learner, "learner")
for _each in (PpoLearner, DqnLearner, SetLearner, OnlineLearner, TableLearner):
    LEARNERS.register(_each)

FOR_MANY_STEPS: type[Learner] = PpoLearner
FOR_FEW_STEPS: type[Learner] = DqnLearner
FOR_FOUND_OBJECTS: type[Learner] = SetLearner


def warm_up(learner: type[Learner], model: Model, setup: Setup) -> None:
    """Compile a learner before the clock starts, by a cycle that spoils this model."""
    setup, seen, rng = setup._replace(rows=1), model.spaces.blank(1), np.random.default_rng(0)
    buffer, yes = RolloutBuffer(0, seen), np.ones(1, bool)
    actions, _, values = learner.explorer(model, setup).act(seen, yes, Elapsed(0, 0), rng)
    buffer.add(actions, np.full(1, -1, np.float32), values, np.zeros(1, np.float32), yes, yes, seen)
    learner(model, setup).update(buffer.take(), 0, rng)
