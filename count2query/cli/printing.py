"""Text for a terminal."""

from collections.abc import Sequence


def one_line(text: str) -> str:
    """A passage must not be able to move the cursor or recolour the screen."""
    return "".join(character if character.isprintable() else " " for character in text)


def print_table(rows: Sequence[Sequence[object]], numeric: range) -> None:
    """The `numeric` columns are set to the right."""
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (cell.rjust(widths[i]) if i in numeric else cell.ljust(widths[i]) for i, cell in enumerate(row))
        print("  ".join(padded).rstrip())
