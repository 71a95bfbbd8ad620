"""Find a table's folder: on disk, or on the Hugging Face Hub."""

import re
from glob import escape
from pathlib import Path, PurePosixPath

from expander.errors import InputError, first_line
from expander.paths import Location, user_path
from expander.tables.files import FILE_NAMES


def locate(source: Location) -> Path:
    """The folder that holds the table, downloading it first if it is on the Hub."""
    if not str(source).startswith("hf:/"):
        return user_path(source)
    from huggingface_hub import parse_hf_uri, snapshot_download

    try:
        uri = parse_hf_uri(re.sub("^hf:/+", "hf://", str(source)).rstrip("/"))  # a `Path` keeps only one of the slashes
        folder = PurePosixPath(uri.path_in_repo)
        if ".." in folder.parts or folder.is_absolute():
            raise ValueError("the folder is outside the repository")
    except ValueError as error:
        raise InputError(f"{source}: is not of the form hf://[datasets/]owner/repo[@revision][/folder]") from error
    try:
        # By name, because published folders also hold a script that must not be fetched.
        wanted = [escape(str(folder / name)) for name in FILE_NAMES]
        return Path(snapshot_download(uri.id, repo_type=uri.type, revision=uri.revision, allow_patterns=wanted), folder)
    except Exception as error:  # the Hub's errors share no base with its HTTP client's
        raise InputError(
            f"{source}: cannot be downloaded ({first_line(error)}); check the name and the network, or give a folder"
        ) from error
