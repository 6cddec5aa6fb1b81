"""A window on the user's desktop that shows pictures at the game's own pace."""

import time

import pygame

from playglass.compiled import Array


class Viewer:
    def __init__(self, size: tuple[int, int], caption: str, paced: bool) -> None:
        self.open = True
        self._paced, self._due_s = paced, 0.0
        self._surface = pygame.display.set_mode(size)
        pygame.display.set_caption(caption)

    def show(self, picture: Array, lasts_s: float) -> None:
        """Show BGR [H, W, 3]. `open` turns false once the window is closed or Esc is pressed."""
        if self._paced:
            time.sleep(max(0.0, self._due_s - time.perf_counter()))
            self._due_s = max(self._due_s + lasts_s, time.perf_counter())
        image = pygame.image.frombuffer(picture.data, picture.shape[1::-1], "BGR")
        if image.size != self._surface.size:
            image = pygame.transform.smoothscale(image, self._surface.size)
        self._surface.blit(image)
        pygame.display.flip()
        for event in pygame.event.get():
            escape = event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE
            self.open &= not (escape or event.type == pygame.QUIT)

    def close(self) -> None:
        pygame.display.quit()
