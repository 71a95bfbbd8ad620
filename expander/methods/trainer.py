"""What every method's trainer provides, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from expander.errors import check_count, check_number
from expander.methods.method import Method

if TYPE_CHECKING:  # they load SciPy, which a command that only reads these options need not wait for
    from expander.training.pairs import TrainingPairs
    from expander.training.term_mapping import TermMapping

MIN_BUDGET, MAX_BUDGET = 1.05, 10.0

type Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


def default_budget(has_encoder: bool) -> float:
    return 3.0 if has_encoder else 2.0


@dataclass(frozen=True)
class TrainingOptions:
    """What a user may set. None leaves it to the method."""

    min_count: int | None = None
    budget: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.min_count is not None:
            check_count("--min-count", self.min_count)
        if self.budget is not None:
            check_number("--budget", self.budget, MIN_BUDGET, MAX_BUDGET)
        check_count("--seed", self.seed, 0)


@dataclass(frozen=True)
class TrainingHooks:
    """How the caller lends a trainer its workers, and hears of its progress."""

    map_anywhere: Mapper = map  # may send its items to other machines
    map_here: Mapper = map  # uses this process's threads
    on_round: Callable[[], object] = lambda: None


class Trainer(ABC):
    """`train` may be called twice: on most of the pairs for the held-out check, and then on all of them."""

    # Whether it fits rankings. If so it trains on distinct pairs, needs unjudged passages as wrong answers, and is
    # checked on held-out pairs even when the user names it.
    learns_to_rank: ClassVar[bool]

    def __init__(self, pairs: TrainingPairs, options: TrainingOptions, hooks: TrainingHooks) -> None:
        """`pairs` are all the pairs."""
        self.options, self.hooks = options, hooks

    @abstractmethod
    def train(self, pairs: TrainingPairs) -> tuple[Method, TermMapping]: ...
