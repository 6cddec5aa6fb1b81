"""SpaceProx's first frame, stretched to a given size, with one moving mark."""

import os
import sys

import pygame

from playglass.games import new_game

os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
game, size, clock = new_game("spaceprox"), tuple(map(int, sys.argv[1:])), pygame.Clock()
game.begin(0, 0)
picture = pygame.transform.scale(pygame.image.frombuffer(game.draw(0), game.size, "BGRA"), size)
window = pygame.display.set_mode(size)
window.blit(picture.convert())
for frame in range(10**6):
    pygame.event.pump()
    mark = window.fill((frame % 256,) * 3, (0, 0, 8, 8))
    pygame.display.update(window.get_rect() if frame < 30 else mark)
    clock.tick(60)
