"""The largest picture that playglass takes."""

MAX_SIDE = 8192
PNG = b"\x89PNG\r\n\x1a\n"


def is_oversized_png(data: bytes) -> bool:
    """Go by the header, since a small file can unpack to gigabytes."""
    return data[:8] == PNG and max(int.from_bytes(data[at : at + 4]) for at in (16, 20)) > MAX_SIDE
