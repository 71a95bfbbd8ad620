"""Text for a terminal. No name or passage may move the cursor or recolour the screen."""

from collections.abc import Sequence

from count2query.output.text import one_line


def escaped(message: str) -> str:
    """For a message, whose file names must stay recognisable: anything unprintable is spelled as in Python."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in message)


def say(message: str) -> None:
    print(escaped(message))


def shortened(text: str, width: int) -> str:
    """To so many columns. Only the start is looked at, since a stored text may be a whole book."""
    start = " ".join(one_line(text[: 20 * width]).split())
    if _width(start) <= width and len(text) <= 20 * width:
        return start
    start = start[: width - len(" ...")]
    while _width(start) > width - len(" ..."):
        start = start[:-1]
    return f"{start} ..."


def print_table(rows: Sequence[Sequence[object]], numeric: range) -> None:
    """The `numeric` columns are set to the right."""
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        paddings = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = (paddings[i] + cell if i in numeric else cell + paddings[i] for i, cell in enumerate(row))
        print("  ".join(padded).rstrip())


def _width(text: str) -> int:
    """In a terminal's columns: a Chinese character takes two, and a combining mark none."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth  # slow to import

    return int(wcswidth(text))
