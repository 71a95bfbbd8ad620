"""Train a cross-encoder to give a teacher's scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from count2query.execution.progress import progress
from count2query.output.locations import FolderKind
from count2query.reranking import layout as layouts
from count2query.reranking.layout import Layout
from count2query.reranking.reranker import Reranker, has_bfloat16
from expander.errors import InputError, check_count, check_number

MODEL = FolderKind(
    "a reranker of ours",
    (layouts.FILE,),
    r"(count2query-layout|config\w*|modules|sentence_bert_config|tokenizer\w*|special_tokens_map)\.json"
    r"|model\.safetensors|vocab\.txt",
)
_WARM_UP_SHARE = 5_000 / 156_250  # as published, and scaled to the run


@dataclass(frozen=True)
class DistillationSettings:
    batch_size: int
    learning_rate: float
    epochs: int
    max_pairs: int
    seed: int

    def __post_init__(self) -> None:
        for name in "batch_size", "epochs", "max_pairs":
            check_count(f"--{name.replace('_', '-')}", getattr(self, name))
        check_number("--learning-rate", self.learning_rate, 1e-12, 1)
        check_count("--seed", self.seed, 0)


def distil(
    base: str, layout: Layout, inputs: Sequence[tuple[str, str, float]], targets: NDArray[np.float32],
    settings: DistillationSettings, folder: Path, device: str | None = None,
) -> list[float]:  # fmt: skip
    """Save the student in `folder`, with its layout. Returns the squared error of each step."""
    import torch
    from transformers import get_linear_schedule_with_warmup

    torch.manual_seed(settings.seed)
    student = Reranker(
        base, layout=layout, precision="full", device=device, num_labels=1, activation_fn=torch.nn.Identity()
    )
    model, rng = student.model.train(), np.random.default_rng(settings.seed)
    steps = settings.epochs * math.ceil(len(inputs) / settings.batch_size)
    optimiser = torch.optim.Adam(model.parameters(), settings.learning_rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, int(steps * _WARM_UP_SHARE), steps)
    # A CPU works through padding as through text, so there a batch goes in pieces of like length.
    piece_size = 8 if model.device.type == "cpu" else settings.batch_size
    errors = []
    with progress("steps", steps, "") as bar:
        for _ in range(settings.epochs):
            for batch in np.split(
                rng.permutation(len(inputs)), range(settings.batch_size, len(inputs), settings.batch_size)
            ):
                encodings = student.encoder.encode(*zip(*(inputs[i] for i in batch), strict=True))
                errors.append(0.0)
                for piece in np.split(np.argsort(list(map(len, encodings))), range(piece_size, len(batch), piece_size)):
                    with torch.autocast(model.device.type, torch.bfloat16, enabled=has_bfloat16(model.device)):
                        logits = student.logits([encodings[i] for i in piece])
                    loss = (logits - torch.from_numpy(targets[batch[piece]]).to(model.device)).square().sum() / len(
                        batch
                    )
                    loss.backward()
                    errors[-1] += loss.item()
                if not math.isfinite(errors[-1]):
                    raise InputError("training diverged; lower --learning-rate, or check the teacher's scores")
                torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
                optimiser.step()
                schedule.step()
                optimiser.zero_grad()
                bar.update()
    student.cross_encoder.save(str(folder), create_model_card=False)
    layouts.save(layout, folder)
    return errors
