"""A job's progress bar."""

from tqdm import tqdm


def progress(description: str, total: int | None, unit: str) -> tqdm:
    """A bar that appears only on a terminal, and only once the work has proved long."""
    return tqdm(desc=description, total=total, unit=unit, unit_scale=True, delay=1, leave=False, disable=None)
