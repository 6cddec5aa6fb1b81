"""The neural text recogniser. It is too slow for every step, so it serves as a teacher.

The models are the files in RapidOCR's wheel. Its code, which can download others, is never run.
"""

import os
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from playglass.compiled import Array

HEIGHT = 48
"""Lines are scaled to this height."""
COLUMN = 8
"""The recogniser gives one verdict for this many columns of the scaled line."""
ALPHABET = "\0" + "".join(map(chr, range(32, 127)))
"""What we let it read. The first stands for no character."""
_FOLDED = dict.fromkeys("Øø∅Θθ□口", "0") | {"×": "x", "€": "$", "£": "$", "¥": "$"}


class Text(NamedTuple):
    text: str
    confidence: float
    """The mean of its characters' probabilities."""
    centres: list[float]
    """Where each character is, as a share of the line's width."""


def text_map(picture: Array) -> Array:
    """Return how likely each pixel is to be text. BGR [H, W, 3], in multiples of 32, to [H, W]."""
    return _run("det", picture)[0]


def probabilities(line: Array) -> Array:
    """Return [columns, ALPHABET] for one line of text, which is BGR [H, W, 3]."""
    width = max(2, round(line.shape[1] * HEIGHT / len(line) / COLUMN)) * COLUMN
    way = cv2.INTER_AREA if len(line) > HEIGHT else cv2.INTER_LINEAR
    chances = _run("rec", cv2.resize(line, (width, HEIGHT), interpolation=way))
    outputs, folding = _outputs()
    return chances[:, outputs] @ folding


def recognise(line: Array) -> Text:
    """Read one line of text, which is BGR [H, W, 3]."""
    chances = probabilities(line)
    best = chances.argmax(axis=1)
    starts = np.flatnonzero((best > 0) & (np.diff(best, prepend=0) != 0))
    return Text(
        "".join(ALPHABET[i] for i in best[starts]),
        float(chances[starts, best[starts]].mean()) if len(starts) else 0.0,
        ((starts + 0.5) / len(best)).tolist(),
    )


def _run(model: str, picture: Array) -> Array:
    batch = picture.transpose(2, 0, 1)[None].astype(np.float32) / 127.5 - 1
    return _session(model).run(None, {"x": batch})[0][0]


@cache
def _outputs() -> tuple[list[int], Array]:
    """Return the model's outputs that we use, and the matrix that takes them to the alphabet."""
    known = ["\0", *_session("rec").get_modelmeta().custom_metadata_map["character"].splitlines()]
    places = {character: index for index, character in enumerate([*known, " "])}
    meant = dict(zip(ALPHABET, ALPHABET, strict=True)) | _FOLDED
    used = [character for character in meant if character in places]
    folding = np.eye(len(ALPHABET), dtype=np.float32)[[ALPHABET.index(meant[c]) for c in used]]
    return [places[character] for character in used], folding


@cache
def _session(model: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or it reports to its makers, from its import on
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    folder = Path(str(distribution("rapidocr").locate_file("rapidocr/models")))
    path = folder / f"PP-OCRv6_{model}_small.onnx"
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
