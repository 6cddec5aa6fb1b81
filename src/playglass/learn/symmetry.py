"""Use a game's mirror images: as more experience, and as second opinions."""

import numpy as np

from playglass.compiled import Array
from playglass.learn.contract import Mirror, Spaces, parts
from playglass.learn.replay import Transitions


class Symmetry:
    def __init__(self, spaces: Spaces) -> None:
        self._mirrors = mirrors = [Mirror(*each) for each in spaces.mirrors]
        self._columns = np.array([each.columns for each in mirrors], int)
        self._signs = np.array([each.signs for each in mirrors], np.float32)
        self._offsets = np.array([each.offsets for each in mirrors], np.float32)
        self._partners = np.array([each.partners for each in mirrors], int)
        joint = (np.ravel_multi_index(np.ix_(*m.actions), spaces.action_sizes) for m in mirrors)
        self._actions = [each.ravel() for each in joint]

    def all_views(self, observations: Array) -> Array:
        """Return [mirrors × B] observations."""
        views = [self._view(observations, index) for index in range(1, len(self._mirrors))]
        return np.concatenate([observations, *views]) if views else observations

    def mean(self, values: Array) -> Array:
        """Turn the values [mirrors × B, joint actions] of `all_views` into [B, joint actions]."""
        if not self._mirrors:
            return values
        views = values.reshape(len(self._mirrors), -1, values.shape[1])
        return np.mean([each[:, a] for each, a in zip(views, self._actions, strict=True)], axis=0)

    def augment(self, batch: Transitions) -> None:
        """Mirror an equal share of a batch in each way, in place, so that a step teaches all."""
        for index in range(1, len(self._mirrors)):
            part = slice(index, None, len(self._mirrors))
            batch.actions[part] = self._actions[index][batch.actions[part]]
            for seen in (batch.observations, batch.following):
                seen[part] = self._view(seen[part], index)

    def _view(self, observations: Array, index: int) -> Array:
        (vectors, pictures), view = parts(observations), np.empty_like(observations)
        image = vectors[:, self._columns[index]] * self._signs[index]
        if self._offsets[index].any():
            seen = (image != 0) | (image[:, self._partners[index]] != 0)
            image = (image + seen * self._offsets[index]).clip(-1, 1)
        parts(view)[0][...] = image
        if pictures is not None:
            view["picture"] = np.flip(pictures, tuple(self._mirrors[index].axes))
        return view
