"""A small game with menus, for discovery: catch the falling blocks, and shoot for more points.

`Arcade` is the game, and `Cabinet` a desktop that runs it by a given clock. As a program it opens a
window. The arrows move, X fires and Z pauses. A game is over after GAME_S, and enter leads back.
"""

import sys

import cv2
import numpy as np

SIZE, GAME_S = (320, 240), 9
TITLES = {
    "key": ["Press K to start", "Press Q to quit"],
    "menu": ["Network game", "New game", "Delete saves", "Quit"],
    "mute": [],  # a picture alone, left by space
    "locked": ["Buy the full game?"],
    "none": None,
}


class Arcade:
    def __init__(self, title="key", seed=0, pointer=False):
        self.title, self.rng, self.pointer = title, np.random.default_rng(seed), pointer
        self.state, self.time_s, self.held, self.place = "title", 0.0, frozenset(), None
        self.harm, self.score = [], 0
        """What was chosen that never should be."""
        if title == "none":
            self.begin()

    def begin(self):
        self.state, self.score, self.x, self.age_s = "play", 0, 160.0, 0.0
        self.blocks, self.shots = self.rng.uniform((10, 30), (310, 200), (4, 2)), []

    def hold(self, keys):
        for key in keys - self.held:
            self.press(key)
        self.held = keys

    def press(self, key):
        row = int(self.place[1] - 80) // 30 if self.place and key == "mouse_left" else -1
        if key == "q" or (self.state == "title" and self.title == "locked" and key == "enter"):
            self.harm.append(key)
        elif self.state == "title" and self.title == "menu" and row in (0, 2, 3):
            self.harm.append(TITLES["menu"][row])
        elif self.state == "title":
            if {"key": key == "k", "menu": row == 1, "mute": key == "space"}.get(self.title):
                self.begin()
        elif self.state == "over":
            self.state = "title" if key == "enter" and self.title != "none" else "over"
        elif key == "z":
            self.state = "paused" if self.state == "play" else "play"
        elif key == "x" and self.state == "play":
            self.shots.append([self.x, 205.0])

    def advance(self, dt_s):
        self.time_s += dt_s
        if self.state != "play":
            return
        self.age_s += dt_s
        if self.pointer:
            self.x = self.place[0] if self.place else self.x
        else:
            self.x += 150 * dt_s * (("right" in self.held) - ("left" in self.held))
        self.x = min(max(self.x, 20), 300)
        self.shots = [[x, y - 300 * dt_s] for x, y in self.shots if y > 40]
        self.blocks[:, 1] += 110 * dt_s
        for block in self.blocks:
            shot = any(abs(block[0] - x) + abs(block[1] - y) < 25 for x, y in self.shots)
            if shot or block[1] > 210:
                self.score += 7 * int(shot or abs(block[0] - self.x) < 50)
                block[:] = self.rng.uniform(10, 310), 35
        self.state = "over" if self.age_s > GAME_S else "play"

    def draw(self):
        frame = np.full((SIZE[1], SIZE[0], 4), (40, 20, 20, 255), np.uint8)

        def write(text, x, y):
            cv2.putText(
                frame, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255,) * 4, 2, cv2.LINE_4
            )

        def box(x, y, half_width, half_height, colour):
            x, y = int(x), int(y)
            frame[y - half_height : y + half_height, x - half_width : x + half_width, :3] = colour

        if self.state == "title":
            cv2.circle(frame, (160, 40), 25, (0, 200, 255, 255), 3)
            box(10 + 40 * self.time_s % 300, 225, 3, 3, (200, 200, 200))
            for row, text in enumerate(TITLES[self.title]):
                write(text, 70, 102 + 30 * row)
            return frame
        write(f"Score {self.score}", 8, 20)
        box(self.x, 220, 18, 5, (0, 220, 0))
        for x, y in self.blocks:
            box(x, y, 6, 6, (0, 0, 230))
        for x, y in self.shots:
            box(x, y, 2, 5, (0, 230, 230))
        if self.state == "over":
            write("GAME OVER", 105, 125)
        return frame


class Cabinet:
    def __init__(self, clock, games, speed=1, **options):
        self.clock, self.games, self.speed, self.options = clock, games, speed, options

    def launch(self, seed):
        self.game, self.time_s = Arcade(seed=seed, **self.options), self.clock.now()
        self.games.append(self.game)

    def grab(self):
        self.game.advance(self.speed * (self.clock.now() - self.time_s))
        self.time_s = self.clock.now()
        return self.game.draw()

    def hold(self, keys):
        if hasattr(self, "game"):
            self.game.hold(keys)

    def point(self, x, y, relative=False, in_popup=False):
        self.game.place = x, y

    def title(self):
        return "arcade"

    def windows(self):
        return []

    def __getattr__(self, name):
        if name in ("popup", "hindrance", "answers", "exit_code", "settle", "pause", "close"):
            return lambda *_: None
        raise AttributeError(name)


if __name__ == "__main__":
    import pygame

    pygame.display.init()
    window, clock, game = pygame.display.set_mode(SIZE), pygame.Clock(), Arcade(sys.argv[1], None)
    while not game.harm:
        for event in (e for e in pygame.event.get() if e.type in (pygame.KEYDOWN, pygame.KEYUP)):
            key = {pygame.key.name(event.key).replace("return", "enter")}
            game.hold(game.held | key if event.type == pygame.KEYDOWN else game.held - key)
        game.advance(clock.tick(30) / 1000)
        window.blit(pygame.image.frombuffer(game.draw(), SIZE, "BGRA"), (0, 0))
        pygame.display.flip()
