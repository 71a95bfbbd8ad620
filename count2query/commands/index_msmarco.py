"""MS MARCO's passages to an index, with the published table or with one trained first."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from count2query.commands.index import INDEX, build_index
from count2query.commands.train import train
from count2query.output.locations import check_replaceable
from expander.manifest import Totals
from expander.paths import Location
from expander.tables.table import Table
from lucene_fields.runtime import jvm

COLLECTION = "msmarco-passage"
TRAINING = "msmarco-passage/train/judged"
PUBLISHED_TABLE = "hf://mirth/msmarco-expansion-tables/stem"
TERMS = "The published tables inherit MS MARCO's terms: non-commercial research only."


def index_msmarco(
    collection: str, index: Location, table: Table | Location, *, training: dict[str, Any] | None, overwrite: bool,
    threads: int | None, **expansion: Any,
) -> Totals:  # fmt: skip
    """With `training`, which is keywords for `train`, a new table takes the place of `table`."""
    if training is not None:
        # Training takes minutes, so what would stop the indexing is found first.
        check_replaceable(index, INDEX, overwrite)
        jvm.start_java()
        with TemporaryDirectory() as scratch:
            table = train(Path(scratch, "table"), dataset=TRAINING, collection=collection, threads=threads, **training)
    elif table == PUBLISHED_TABLE:
        logging.getLogger("count2query").info(TERMS)
    return build_index(collection, table, index, overwrite=overwrite, threads=threads, **expansion)
