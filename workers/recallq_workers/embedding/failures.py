"""The failures of a model that pass without anybody changing the brain or its texts."""

from recallq_shared.jobs.outages import OutageError, model_subject


class ModelOutageError(OutageError):
    def __init__(self, model: str, status: int, code: str, detail: str, retry_after: int | None = None) -> None:
        super().__init__(status, code, detail, retry_after=retry_after)
        self.subject = model_subject(model)


class InternalServerError(ModelOutageError):
    """The service answered 500, which may also mean that it cannot embed one of the texts."""
