"""Each method's trainer, by the method's name. All of them compete in the held-out check."""

from expander.errors import InputError
from expander.methods.counts.trainer import CountsTrainer
from expander.methods.ranked.training.trainer import RankedTrainer
from expander.methods.trainer import Trainer

TRAINERS: dict[str, type[Trainer]] = {"counts": CountsTrainer, "ranked": RankedTrainer}


def trainer_named(name: str) -> type[Trainer]:
    if name not in TRAINERS:
        raise InputError(f"there is no method {name!r}; choose {' or '.join(TRAINERS)}")
    return TRAINERS[name]
