"""Check the numbers that users pass to workflows."""

from playglass.errors import PlayglassError


def check_range(name: str, value: float | None, least: float, most: float) -> None:
    if value is not None and not least <= value <= most:
        raise PlayglassError(f"--{name} must be between {least:,} and {most:,.0f}, not {value}.")
