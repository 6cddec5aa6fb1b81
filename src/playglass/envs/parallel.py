"""Both seats of a two-player game as a PettingZoo parallel environment."""

from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.error import ResetNeeded
from pettingzoo import ParallelEnv

from playglass.compiled import Array
from playglass.envs import spaces
from playglass.pilot.pilot import Pilot
from playglass.profile.loader import Overrides, ProfileLike, load_profile
from playglass.sources.registry import choose_source

ByAgent = dict[str, Any]


class DuelEnv(ParallelEnv):  # type: ignore[misc]
    """Each seat sees itself as the player. When either's episode ends, both do."""

    def __init__(
        self,
        profile: ProfileLike,
        source: str | None = None,
        overrides: Overrides = (),
        render_mode: str | None = None,
    ) -> None:
        self.profile, self.render_mode = load_profile(profile, overrides), render_mode
        self.metadata = {"name": f"playglass_{self.profile.name}", "render_modes": ["rgb_array"]}
        self.source = choose_source(self.profile, source, overrides).open_seats(self.profile, 1)
        self._pilot, self._rng = Pilot(self.profile, 2), np.random.default_rng()
        self.possible_agents = ["player_0", "player_1"]
        self.agents: list[str] = []
        self.observation_spaces = {
            a: spaces.observation_space(self._pilot) for a in self.possible_agents
        }
        self.action_spaces = {a: spaces.action_space(self._pilot) for a in self.possible_agents}

    def observation_space(self, agent: str) -> Space[Array]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[ByAgent, ByAgent]:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self.source.restart(0, int(self._rng.integers(2**31)) if seed is None else seed, fresh=True)
        self.agents = self.possible_agents[:]
        for row in range(2):
            self._pilot.abandon(row)
        self._pilot.observe(self.source.step(self._pilot.controls), frames=self.source.frame)
        return self._observations(), self._by_agent([{}, {}])

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            raise ResetNeeded("Call reset() before step().")
        controls = self._pilot.act(np.array([actions[agent] for agent in self.agents]))
        episodes = self._pilot.observe(self.source.step(controls), frames=self.source.frame)
        step = self._pilot.step
        infos: list[ByAgent] = [
            {"reward_terms": dict(zip(self.profile.reward, terms, strict=True))}
            for terms in step.terms.tolist()
        ]
        for episode in episodes:
            infos[episode.row] |= {
                "metrics": episode.metrics(self.profile),
                "ending": episode.ending,
            }
            self.agents = []
        return (
            self._observations(),
            self._by_agent(step.reward.tolist()),
            self._by_agent(step.terminated.tolist()),
            self._by_agent((~step.terminated & bool(episodes)).tolist()),
            self._by_agent(infos),
        )

    def render(self) -> Any:
        return self.render_mode and spaces.as_rgb(self.source.frame(0), self.profile.game.size)

    def _observations(self) -> ByAgent:
        both = spaces.to_gymnasium(self._pilot.step.observation.copy())
        return self._by_agent([spaces.one_row(both, row) for row in range(2)])

    def _by_agent(self, values: Any) -> ByAgent:
        return dict(zip(self.possible_agents, values, strict=True))


def make_parallel(
    profile: ProfileLike,
    source: str | None = None,
    overrides: Overrides = (),
    render_mode: str | None = None,
) -> DuelEnv:
    """Return both seats of a profile's game as a PettingZoo parallel environment."""
    return DuelEnv(profile, source, overrides, render_mode)
