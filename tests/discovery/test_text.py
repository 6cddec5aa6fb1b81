import cv2
import numpy as np
import pytest

from playglass.discovery.text import read_lines


def test_a_menu_is_read_line_by_line_with_its_places():
    frame, rows = np.zeros((240, 320, 4), np.uint8), {"New game": 60, "Options": 90, "Press K": 200}
    for text, y in rows.items():
        cv2.putText(frame, text, (90, y), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (60, 220, 250))
    lines = read_lines(frame)
    assert [line.text for line in lines] == list(rows)
    for (x, top, _, height), y in zip((line.box for line in lines), rows.values(), strict=True):
        assert x == pytest.approx(88, abs=6)
        assert top < y - 5 < top + height < y + 12


def test_a_blank_sliver_has_no_text():
    assert read_lines(np.zeros((2, 300, 4), np.uint8)) == []
