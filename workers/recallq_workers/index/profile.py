"""Finding a user's profile. Each item that may be in it has an index term for that user, whose count is its grade."""

from recallq_shared.models import BUILT_IN, model_in_use
from recallq_shared.sources.roles import role_of
from recallq_shared.storage.changes import NewItem, item_key
from recallq_shared.storage.database import named_queries
from recallq_shared.text.sentences import is_code
from recallq_workers.index.corpus import StoredCorpus
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.profile import model
from recallq_workers.ranking.profile.lines import CLAIM_GRADE, Line, choose_lines, grade

SQL = named_queries(__file__)
SPOKEN_BYTES = 2000
"""What starts later than this in a message is taken for pasted text."""
NOTE_CHARS = 2 * model.LINE_CHARS


def profile_terms(item: NewItem) -> dict[str, int]:
    user = item.scope.get("user_id")
    return {_term(user): count} if user and (count := _grade_of(item)) else {}


def _term(user: object) -> str:
    return "^of " + item_key(user)


def _grade_of(item: NewItem) -> int:
    if item.kind != "fragment":
        return CLAIM_GRADE if item.kind == "claim" else 0
    if item.message_id is None:
        is_note = not (item.position or item.heading or item.attribution) and len(item.text) <= NOTE_CHARS
        return max(_scored(item), 1) if is_note else 0
    is_said = role_of(item.speaker, (item.attribution or {}).get("role")) in ("user", None)
    # One line of chat can look like code: "class moved to Monday".
    is_pasted = item.span[0] >= SPOKEN_BYTES or (item.text.count("\n") > 1 and is_code(item.text))
    return _scored(item) if is_said and not is_pasted else 0


def _scored(item: NewItem) -> int:
    return grade(model.fitted().best_line(item.text)[0])


def profile_lines(corpus: StoredCorpus, question: Question, room: int) -> list[Line]:
    """Those of the user whom the recall names."""
    view = corpus.plan.view
    user = view.filters.scope["user_id"]
    marked = corpus.reader.rows(SQL["marked"], {"brain": view.brain, "user": user})
    pinned, hidden = ([item for item, mark in marked if mark == name] for name in ("pinned", "hidden"))
    graded = corpus.postings([_term(user)])[_term(user)]
    # An operator may list another model under a built-in one's name.
    embedding = model_in_use(corpus.plan.space.model)
    lasting = model.fitted(embedding.name if embedding in BUILT_IN.values() else "")
    return choose_lines(corpus, graded, question, room, lasting, pinned=pinned, hidden=hidden)
