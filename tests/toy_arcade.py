"""A game that never rests. Arrows move the green square, a click on the red one scores, R restarts.

Its argument is how many seconds pass before it restarts by itself.
"""

import math
import sys

import pygame

pygame.display.init()
window, clock = pygame.display.set_mode((200, 120)), pygame.Clock()
x, frame, hits, frames = 100, 0, 0, 30 * float(sys.argv[1])
while True:
    target = pygame.Rect(90 + 80 * math.sin(frame / 40), 40 + 20 * math.cos(frame / 25), 20, 20)
    for event in pygame.event.get():
        hits += event.type == pygame.MOUSEBUTTONDOWN and target.collidepoint(event.pos)
        if event.type == pygame.KEYDOWN and event.key == pygame.K_r:
            frame = frames
    keys, frame = pygame.key.get_pressed(), (frame + 1) * (frame < frames)
    x = min(190, max(10, x + 3 * (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT])))
    window.fill((0, 0, 60))
    window.fill((255, 0, 0), target)
    window.fill((0, 255, 0), (x - 5, 105, 10, 10))
    pygame.display.set_caption(f"time {int(frame)} hits {hits}")
    pygame.display.flip()
    clock.tick(30)
