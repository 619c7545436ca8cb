"""Where the configs and checkpoints that come with the package are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def shipped_files(folder: str, suffix: str) -> dict[str, Path]:
    """The files of `configs` or `checkpoints` by name. A wheel has them inside the package, a checkout beside it."""
    inside = _PACKAGE / "shipped"
    root = inside if inside.is_dir() else _PACKAGE.parent
    return {path.stem: path for path in sorted((root / folder).glob(f"*{suffix}"))}
