"""A game that does awkward things to its window. The arrows move a green square.

Its arguments say what it does. At the key `v`: reopens, restarts, resizes, outgrows, fills. From
the start: full, grabs. Its title has the sum of the mouse's motion, and what the buttons did.
"""

import os
import subprocess
import sys
import time

import pygame

habits, size = sys.argv[1:], (320, 240)


def opened(flags=0, size=size):
    pygame.display.init()
    return pygame.display.set_mode(size, flags)


def changed():
    if "reopens" in habits:
        pygame.display.quit()
        time.sleep(1)
        return opened()
    if "restarts" in habits:
        subprocess.Popen([sys.executable, __file__, "again"], start_new_session=True)
        os._exit(0)
    if "fills" in habits:
        return opened(pygame.FULLSCREEN | pygame.SCALED)
    return opened(size=(1600, 1200) if "outgrows" in habits else (480, 240))


window = opened(pygame.FULLSCREEN | pygame.SCALED if "full" in habits else 0)
if "grabs" in habits:
    pygame.mouse.set_visible(False)
    pygame.event.set_grab(True)
screen, clock = pygame.Surface(size), pygame.Clock()
x, frame, turned, changes, clicks, key = 200, 0, 0, int("again" in habits), [], None
while True:
    for event in pygame.event.get():
        if event.type == pygame.MOUSEMOTION:
            turned += event.rel[0]
        elif event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            clicks = [*clicks[-1:], event.pos]
        elif event.type == pygame.KEYDOWN:
            key = event.scancode, event.key
            if event.key == pygame.K_q:
                sys.exit()
            if event.key == pygame.K_v and not changes:
                window, changes = changed(), 1
    held = pygame.key.get_pressed()
    x, frame = max(20, x - 2 * held[pygame.K_LEFT]), frame + 1
    screen.fill((0, 0, 60))
    screen.fill((200, 200, 200), (frame % 300, 10, 2, 2))
    screen.fill((0, 255, 0), (x - 10, 200, 20, 20))
    if "resizes" in habits and changes:  # it keeps its shape, between black bars
        window.blit(screen, (80, 0))
    else:
        pygame.transform.scale(screen, window.get_size(), window)
    pygame.display.set_caption(f"Slide changes={changes} turned={turned} {clicks} key={key}")
    pygame.display.flip()
    clock.tick(30)
