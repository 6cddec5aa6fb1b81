"""A turn-based mouse game. Drag across its menu, then click three targets; each slides away.

A second window asks to go on after the first target, and another ends the game after the third.
"""

import pygame

pygame.display.init()
window, clock = pygame.Window("puzzle", (200, 120), position=(0, 0)), pygame.Clock()
PLACES = [(30, 30), (170, 90), (60, 100), (100, 20)]
dialog, pressed_x, score, slide = None, None, None, 0
while True:
    for event in pygame.event.get():
        clicked = event.type == pygame.MOUSEBUTTONDOWN
        if dialog:
            pressed_ok = event.type == pygame.MOUSEBUTTONUP and event.pos[0] > 40
            if pressed_ok or (event.type == pygame.KEYUP and event.key == pygame.K_y):
                score = None if score == 3 else score
                dialog = dialog.destroy()
        elif score is None:
            pressed_x = event.pos[0] if clicked else pressed_x
            if (
                event.type == pygame.MOUSEBUTTONUP
                and pressed_x is not None
                and event.pos[0] - pressed_x > 100
            ):
                score, pressed_x = 0, None
        elif clicked and not slide and pygame.Vector2(event.pos).distance_to(PLACES[score]) < 8:
            score, slide = score + 1, 20
    surface = window.get_surface()
    surface.fill("blue" if score is None else "black")
    if score is not None:
        place = pygame.Vector2(PLACES[score]).lerp(PLACES[score - 1], slide / 20)
        pygame.draw.circle(surface, "green", place, 6)
        if slide == 1 and score in (1, 3):
            dialog = pygame.Window(
                "Go on?" if score == 1 else "Solved", (80, 40), position=(300, 200)
            )
        slide = max(0, slide - 1)
    window.title = f"puzzle {score}"
    window.flip()
    clock.tick(60)
