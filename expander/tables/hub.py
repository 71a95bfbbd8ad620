"""Find a table's folder: on disk, or on the Hugging Face Hub."""

from os import PathLike
from pathlib import Path

from expander.errors import InputError, first_line
from expander.tables.files import FILE_NAMES


def locate(source: str | PathLike[str]) -> Path:
    """The folder that holds the table, downloading it first if it is on the Hub."""
    if not str(source).startswith("hf:/"):
        return Path(source).expanduser()
    from huggingface_hub import snapshot_download

    parts = Path(source).parts[1:]
    if len(parts) < 2 or ".." in parts:
        raise InputError(f"{source}: is not of the form hf://owner/repo/folder")
    folder = Path(*parts[2:])
    try:
        # By name, because published folders also hold a script that must not be fetched.
        wanted = [(folder / name).as_posix() for name in FILE_NAMES]
        return Path(snapshot_download("/".join(parts[:2]), allow_patterns=wanted)) / folder
    except Exception as error:  # the Hub's errors share no base with its HTTP client's
        raise InputError(
            f"{source}: cannot be downloaded ({first_line(error)}); check the name and the network, or give a folder"
        ) from error
