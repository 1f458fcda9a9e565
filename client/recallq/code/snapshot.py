"""A repository as the snapshot that publishes it."""

from pathlib import Path

from recallq.code.extract import extract
from recallq.code.outline import Repository
from recallq.code.reading import UnreadableRepository, read
from recallq.folders.walking import SkipReason
from recallq.wire.code import MAX_NAMED_FILES, MAX_SNAPSHOT_FILES, Extraction, NewSnapshot


def take_snapshot(folder: Path, name: str, revision: str | None = None, *, working_tree: bool = False) -> NewSnapshot:
    contents = read(folder, revision, working_tree=working_tree)
    if not any(contents.texts.values()):
        raise UnreadableRepository(f"{folder} has no text files to publish ({len(contents.skipped)} were skipped).")
    if len(contents.texts) > MAX_SNAPSHOT_FILES:
        raise UnreadableRepository(
            f"{folder} has {len(contents.texts):,} text files, and a snapshot holds {MAX_SNAPSHOT_FILES:,}. "
            "Add its folders as separate repositories, or name some in a .recallqignore."
        )
    extracted = extract(Repository(name, folder.resolve().name, contents.texts))
    secrets_first = sorted(contents.skipped, key=lambda file: not file.reason.startswith(SkipReason.SECRET))
    coverage = Extraction(
        extractor="recallq",
        resolved=extracted.references["resolved"],
        external=extracted.references["external"],
        unresolved=extracted.references["unresolved"],
        unparsed=extracted.unparsed[:MAX_NAMED_FILES],
        skipped=secrets_first[:MAX_NAMED_FILES],
        unnamed=len(extracted.unparsed[MAX_NAMED_FILES:]) + len(secrets_first[MAX_NAMED_FILES:]),
    )
    return NewSnapshot(
        revision=contents.revision, files=extracted.files, coverage=coverage, occurred_at=contents.committed_at
    )
