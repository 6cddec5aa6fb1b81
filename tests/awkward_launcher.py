"""Starts the command in its arguments, after the first: `detaches`, or the size of a window that
stays open. With LATE set, that window opens only once the named file exists."""

import os
import subprocess
import sys
import time
from pathlib import Path

habit, *command = sys.argv[1:]
if habit == "detaches":
    subprocess.Popen(command, start_new_session=True)
    sys.exit()

import pygame  # noqa: E402

game = None
if late := os.environ.get("LATE"):
    game = subprocess.Popen(command)
    while not Path(late).exists():
        time.sleep(0.05)
pygame.display.init()
window = pygame.display.set_mode([int(side) for side in habit.split("x")])
pygame.display.set_caption("Launcher")
game = game or subprocess.Popen(command)
while True:
    pygame.event.pump()
    window.fill((90, 20, 90))
    window.fill((250, 250, 0), (20, 60, 80, 20))
    pygame.display.flip()
    time.sleep(0.1)
