"""Check a table against its test vectors, or every file of an index."""

from dataclasses import replace

from expander.errors import InputError
from expander.manifest import INDEX_MANIFEST
from expander.paths import Location, user_path
from expander.tables.table import Table
from expander.tables.verification import Verification
from lucene_fields.index import IndexFolder


def verify(table: Location | None = None, *, index: Location | None = None) -> Verification:
    """Unlike `Table.load`, this lists the test vectors' `mismatches` and does not raise for them. Damage is raised.

    The first argument may be an index too.
    """
    location = table if index is None else index
    if location is None or (table is not None and index is not None):
        raise InputError("give a table or an index")
    folder = IndexFolder(user_path(location))
    if index is None and not (folder.path / INDEX_MANIFEST).exists() and not any(folder.path.glob("segments_*")):
        return Table.load_unchecked(location).verify()

    manifest = folder.read_manifest()
    folder.check_files(manifest, check_all=True)
    manifest.settings.checked_analyzer(folder.path)
    folder.check_table(manifest)
    return replace(Table.load_unchecked(folder.table).verify(), index_files=len(manifest.files))
