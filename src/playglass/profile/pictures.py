"""Which pictures playglass takes."""

from pathlib import Path

MAX_SIDE = 8192
_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".avif", ".tif", ".tiff", ".ppm"}
PNG = b"\x89PNG\r\n\x1a\n"


def is_oversized_png(data: bytes) -> bool:
    """Go by the header, since a small file can unpack to gigabytes."""
    return data[:8] == PNG and max(int.from_bytes(data[at : at + 4]) for at in (16, 20)) > MAX_SIDE


def pictures_in(folder: str) -> list[Path]:
    return [path for path in sorted(Path(folder).glob("*")) if path.suffix.lower() in _SUFFIXES]
