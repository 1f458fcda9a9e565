"""`recallq models`: the embedding models."""

from recallq.cli import options
from recallq.cli.commands import Commands
from recallq.cli.terminal import line, note, print_list
from recallq.errors import ProblemError

app = Commands()


@app.command()
def models(client: options.BrainClient, as_json: options.Json = False) -> None:
    """List the embedding models that a brain may choose, and show how far its change of model has come."""
    from recallq.wire.models import BrainEmbedding, EmbeddingModel

    listed = client._iterate(client._pages("/v1/models", EmbeddingModel))
    print_list(listed, ("name", "kind", "model", "dimension", "min_similarity"), as_json, "There are none.")
    try:
        used = client._call("GET", client._path("embedding"), BrainEmbedding)
    except ProblemError as error:
        if error.status in (403, 404):  # the list is of use without a brain, and to a reader
            return
        raise
    note(f"The brain {client.brain} uses {line(used.name)}.")
    if used.reason:
        note(line(used.reason))
    if used.next and used.next.error:
        note(f"Its change to {line(used.next.name)} is held up: {line(used.next.error.detail)}")
    elif used.next and (progress := used.next.progress):
        note(f"It is changing to {line(used.next.name)}: {progress.done:,} of {progress.total:,} items are done.")
