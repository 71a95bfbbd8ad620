"""Text for a terminal. No name or passage may move the cursor or recolour the screen."""

from collections.abc import Sequence


def one_line(text: str) -> str:
    """For a passage: anything unprintable becomes a space."""
    return "".join(character if character.isprintable() else " " for character in text)


def escaped(message: str) -> str:
    """For a message, whose file names must stay recognisable: anything unprintable is spelled as in Python."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in message)


def say(message: str) -> None:
    print(escaped(message))


def shortened(text: str, width: int) -> str:
    """Only the start is looked at, since a stored text may be a whole book."""
    start = " ".join(text[: 20 * width].split())
    return start if len(start) <= width and len(text) <= 20 * width else f"{start[: width - 4]} ..."


def print_table(rows: Sequence[Sequence[object]], numeric: range) -> None:
    """The `numeric` columns are set to the right."""
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (cell.rjust(widths[i]) if i in numeric else cell.ljust(widths[i]) for i, cell in enumerate(row))
        print("  ".join(padded).rstrip())
