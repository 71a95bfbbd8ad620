"""Messages are written with the commands' flags. For a caller in Python, these become the functions' keywords."""

import logging
import re

_RENAMED = {"lambda": "lambda_", "replace": "replace_existing"}
_SWITCHES = {
    "append", "escape-ids", "header", "html", "ignore-missing", "keep-first", "max-passage", "no-score", "no-title",
    "overwrite", "purge", "remove-query", "replace", "store-raw", "store-text",
}  # fmt: skip
_CHOICES = "counts|full|int8|none|plain|quoted-tsv|standard|stem|tsv|utf-16-le|wordpiece"
# What stands in quotes is the user's own text, and what stands in backticks is a whole command.
_QUOTED_OR_FLAG = re.compile(
    rf"""`[^`]*`|(?<!\w)'[^']*'|(?<!\w)"[^"]*"|"""
    rf"""(?<=[\s(])--(?P<flag>[a-z][a-z0-9-]*)(?![\w/-]|\.\w)"""
    rf"""(?: (?P<value>\d+|{_CHOICES}|(?<=column )\w+\.\S*\w)\b)?"""
)


def in_keywords(message: str) -> str:
    """For example, --overwrite becomes `overwrite=True`, and --format tsv becomes `format='tsv'`."""
    return _QUOTED_OR_FLAG.sub(_keyword, f" {message}")[1:]


def _keyword(found: re.Match[str]) -> str:
    flag, value = found["flag"], found["value"]
    if flag is None:
        return found[0]
    if flag in _SWITCHES:
        return f"`{_name(flag)}=True`"
    if flag.removeprefix("no-") in _SWITCHES:
        return f"`{_name(flag.removeprefix('no-'))}=False`"
    return f"`{_name(flag)}={value if value.isdecimal() else repr(value)}`" if value else f"`{_name(flag)}`"


def _name(flag: str) -> str:
    return _RENAMED.get(flag, flag.replace("-", "_"))


def respell_note(record: logging.LogRecord) -> bool:
    """A filter for our logger. The command line prints the record's `with_flags`."""
    record.with_flags = record.getMessage()
    record.msg, record.args = in_keywords(record.getMessage()), ()
    return True
