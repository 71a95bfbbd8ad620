"""The one error that users are meant to read, the checks that raise it, and phrases for messages."""

from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from numbers import Integral, Real

from expander.keywords import in_keywords


class InputError(ValueError):
    """Something that the user can put right. The message is one line: place, cause, cure."""

    @property
    def with_flags(self) -> str:
        """As it was written, which is for the command line."""
        return super().__str__()

    def __str__(self) -> str:
        return in_keywords(self.with_flags)


class Interrupted(InputError):
    """The input is not at fault, so the finished parts of the job are still good."""


def require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise InputError(
            f"this needs {module}, which is not installed; in the checkout, run `pip install '.[{extra}]'`"
        )


def check_number(name: str, value: float, low: float, high: float) -> float:
    # Written so that NaN fails the comparison.
    if not (isinstance(value, Real) and low <= value <= high):
        raise InputError(f"{name} is {value!r}; give a number from {low:g} to {high:g}")
    return float(value)


def check_count(name: str, value: int, low: int = 1, high: int = 2**31 - 1) -> int:
    if not (isinstance(value, int | Integral) and low <= value <= high):
        raise InputError(f"{name} is {value!r}; give a whole number from {low} to {high}")
    return int(value)


def refuse_float_ids(ids: Iterable[str], is_known: Callable[[str], bool], place: str) -> None:
    """pandas and spreadsheets turn the id 102 into 102.0, which would match nothing."""
    for name in ids:
        if name.endswith(".0") and name[:-2].isdecimal() and is_known(name[:-2]) and not is_known(name):
            raise InputError(f"{place}: has the id {name!r} for {name[:-2]!r}; save the ids as text, without the .0")


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in ours."""
    message = error.with_flags if isinstance(error, InputError) else str(error)
    return (message.strip() or type(error).__name__).splitlines()[0]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def ids_are(ids: Sequence[str]) -> str:
    """The start of a sentence about one id or more."""
    return f"{ids[0]!r} is" if len(ids) == 1 else f"{ids[0]!r} and {len(ids) - 1:,} more are"
