"""Starts the command in its arguments, after the first: `detaches`, or the size of a window that
stays open."""

import subprocess
import sys
import time

habit, *command = sys.argv[1:]
if habit == "detaches":
    subprocess.Popen(command, start_new_session=True)
    sys.exit()

import pygame  # noqa: E402

pygame.display.init()
window = pygame.display.set_mode([int(side) for side in habit.split("x")])
pygame.display.set_caption("Launcher")
game = subprocess.Popen(command)
while True:
    pygame.event.pump()
    window.fill((90, 20, 90))
    window.fill((250, 250, 0), (20, 60, 80, 20))
    pygame.display.flip()
    time.sleep(0.1)
