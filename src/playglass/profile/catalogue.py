"""Where the bundled profiles are. Light enough to import when the package loads."""

from pathlib import Path

FOLDER = Path(__file__).parent / "bundled"


def bundled_names() -> list[str]:
    """List the bundled profiles. Files that start with "_" only hold what others share."""
    return sorted(path.stem for path in FOLDER.glob("[!_]*.toml"))


def pretrained_names() -> list[str]:
    return [name for name in bundled_names() if pretrained_file(name).is_file()]


def pretrained_file(name: str) -> Path:
    return FOLDER / "pretrained" / f"{name}.safetensors"
