"""The scope that a new file takes from the files beside it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from recallq_shared.access import scopes
from recallq_shared.access.scopes import NamedScope
from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)
COMPARED_FILES = 1000
"""Of one folder. Comparing all would make the time to add a folder grow with the square of its size."""


@dataclass(frozen=True, slots=True)
class FolderScope:
    agreed: NamedScope = field(default_factory=dict)
    mixed: list[str] = field(default_factory=list)
    """The dimensions in which the folder's files differ, so that a new one must say where it belongs."""


def read_folder_scopes(
    connection: Connection, brain_id: int, pin: NamedScope, files: Collection[str]
) -> dict[str, FolderScope]:
    """For each file, the scope of the nearest folder above it that holds or held files within the pin."""
    folders = list({folder for name in files for folder in _folders_above(name)})
    found: dict[str, list[tuple[NamedScope, bool]]] = defaultdict(list)
    params = {"brain": brain_id, "folders": folders, "limit": COMPARED_FILES}
    for folder, scope, retired in connection.execute(SQL["scopes"], params) if folders else ():
        if scopes.belongs_to(scope, pin):
            found[folder].append((scope, retired))
    of_folders = {folder: _in_common(each) for folder, each in found.items()}
    return {
        name: next((of_folders[folder] for folder in _folders_above(name) if folder in of_folders), FolderScope())
        for name in files
    }


def _folders_above(name: str) -> Iterator[str]:
    while name := name.rpartition("/")[0]:
        yield name


def _in_common(found: list[tuple[NamedScope, bool]]) -> FolderScope:
    result = FolderScope()
    for name in sorted({name for scope, _ in found for name in scope}):
        values = [scope.get(name) for scope, retired in found if not retired]
        # A file that was renamed is retired before it comes back, and may have been the only one with a scope.
        if not any(values):
            values += [scope.get(name) for scope, retired in found if retired]
        if values[0] and all(value == values[0] for value in values):
            result.agreed[name] = values[0]
        else:
            result.mixed.append(name)
    return result
