"""An embedding model with exact search, as a neural baseline. Needs the `rerank` extra."""

import time

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from count2query.inputs.runs import Run


def search(model_name: str, passages: dict[str, str], topics: dict[str, str], hits: int) -> tuple[Run, float]:
    """The run, and the seconds of processor time that a passage took. In bfloat16, which is the faster here."""
    model = SentenceTransformer(model_name, device="cpu", model_kwargs={"dtype": torch.bfloat16})
    start = time.process_time()
    vectors = np.asarray(model.encode(list(passages.values()), normalize_embeddings=True))
    seconds = (time.process_time() - start) / len(passages)
    ids, run = list(passages), {}
    for qid, query in zip(topics, np.asarray(model.encode(list(topics.values()))), strict=True):
        best = np.argsort(-(vectors @ query))[:hits]
        run[qid] = {ids[row]: -float(rank) for rank, row in enumerate(best)}
    return run, seconds
