"""Users' text, made fit to be shown."""


def one_line(text: str) -> str:
    """Anything unprintable becomes a space."""
    return "".join(character if character.isprintable() else " " for character in text)
