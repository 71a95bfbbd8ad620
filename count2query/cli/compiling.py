"""The `compile` command."""

from typing import Any

import count2query
from count2query.cli import flags
from count2query.cli.printing import say


def add_commands(commands: Any) -> None:
    flags.command(commands, "compile", compile_now)


def compile_now() -> None:
    """Compile now what the commands would compile on first use, as in a Dockerfile."""
    say(f"{count2query.compile()}: holds all that the commands need")
