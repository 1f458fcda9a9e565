"""The embedding models that brains may choose, and how far a brain's change of model has come."""

from recallq.wire.base import Page
from recallq.wire.jobs import Progress
from recallq.wire.models import BrainEmbedding, EmbeddingModel, Reembedding
from recallq_api.auth import AdminAccess, require_unpinned
from recallq_api.routes.brains import embedding_reason
from recallq_api.routing import guarded_router
from recallq_shared.models import Local, listed_models
from recallq_shared.storage.database import named_queries, primary
from recallq_shared.storage.floors import floor_of
from recallq_shared.storage.spaces import next_space

SQL = named_queries(__file__)
router = guarded_router("brains")


@router.get("/models")
def list_models() -> Page[EmbeddingModel]:
    """Lists the models, without their endpoints and keys."""
    items = [
        EmbeddingModel(
            name=model.name,
            kind="local" if isinstance(model, Local) else "remote",
            model=model.onnx if isinstance(model, Local) else model.model,
            dimension=model.dimension,
            min_similarity=floor_of(model),
        )
        for model in listed_models().values()
    ]
    return Page[EmbeddingModel](items=items)


@router.get("/brains/{brain}/embedding")
def read_embedding(access: AdminAccess) -> BrainEmbedding:
    require_unpinned(access.pin, "follow a change of model")
    brain, coming = access.brain, None
    with primary().connection() as connection:
        if space := next_space(connection, brain.id):
            job = connection.execute(SQL["filling"], [brain.id, space.id]).fetchone()
            progress = Progress(done=job[0], total=job[1]) if job else None
            error = job[2] if job else None
            coming = Reembedding(name=space.model, dimension=space.dimension, progress=progress, error=error)
        reason = embedding_reason(connection, brain)
    return BrainEmbedding(name=brain.space.model, dimension=brain.space.dimension, next=coming, reason=reason)
