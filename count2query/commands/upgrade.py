"""Store an index of an older format in today's."""

from count2query.commands.index import INDEX
from count2query.output import publishing
from expander.paths import Location, user_path
from lucene_fields.index import IndexFolder


def upgrade(index: Location) -> bool:
    """Its hits stay the same, and it opens at once. Returns whether it had an older format."""
    base = IndexFolder(user_path(index))
    if base.read_manifest().format_version > 1:  # later formats are read as they are
        return False
    with publishing.folder(index, INDEX, overwrite=True) as workspace:
        base.check_files(base.read_manifest(), check_all=True)
        IndexFolder(workspace.staged).write_without(base, ())
    return True
