"""A table's test vectors, checked."""

from expander.paths import Location
from expander.tables.table import Table
from expander.tables.verification import Verification


def verify(table: Location) -> Verification:
    """Unlike `Table.load`, this lists the `mismatches` and does not raise for them."""
    return Table.load_unchecked(table).verify()
