"""A tiny outside game: a green square, moved by the arrows, with its state in the title.

Its argument picks a fault: black, frozen, crash, windowless, slow, or grows, which it does a second
after a key. TOY_NAME names the window.
"""

import os
import sys
import time

import pygame

fault = sys.argv[1] if len(sys.argv) > 1 else ""
if fault == "crash":
    sys.exit("cannot find level1.dat")
if fault == "windowless":
    time.sleep(60)
pygame.display.init()
window, clock = pygame.display.set_mode((200, 120)), pygame.Clock()
screen, since_press = window.copy(), 0
name = os.environ.get("TOY_NAME", "toy")
x, frame, presses, down = 100, 0, 0, set()
while x < 190:
    for event in pygame.event.get():
        presses += event.type == pygame.MOUSEBUTTONDOWN
        if event.type == pygame.KEYDOWN:
            down.add(pygame.key.name(event.key))
            presses += 1
        elif event.type == pygame.KEYUP:
            down.discard(pygame.key.name(event.key))
    if fault not in ("black", "frozen"):
        frame += 1
        x = max(10, x + 2 * (("right" in down) - ("left" in down)))
    if fault != "black":
        screen.fill((0, 0, 60))
        screen.fill((200, 200, 200), (frame % 200, 0, 2, 2))
        screen.fill((0, 255, 0), (x - 5, 55, 10, 10))
    mouse = (*pygame.mouse.get_pos(), int(pygame.mouse.get_pressed()[0]))
    pygame.display.set_caption(f"{name} é down={sorted(down)} presses={presses} mouse={mouse}")
    since_press += bool(presses)
    if fault == "grows" and since_press == 60:
        window = pygame.display.set_mode((400, 180))
    pygame.transform.scale(screen, window.get_size(), window)
    pygame.display.flip()
    clock.tick(4 if fault == "slow" else 60)
