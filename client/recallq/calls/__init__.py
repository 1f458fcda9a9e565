"""What a client can do, written once for both clients: one module for each part of the API."""

from recallq.calls.access import AccessCalls
from recallq.calls.archives import ArchiveCalls
from recallq.calls.brains import BrainCalls
from recallq.calls.claims import ClaimCalls
from recallq.calls.code import CodeCalls
from recallq.calls.erasure import ErasureCalls
from recallq.calls.extraction import ExtractionCalls
from recallq.calls.files import FileCalls
from recallq.calls.sources import SourceCalls
from recallq.calls.turns import TurnCalls
from recallq.calls.users import UserCalls


class Calls(
    TurnCalls,
    SourceCalls,
    FileCalls,
    ClaimCalls,
    ErasureCalls,
    ArchiveCalls,
    BrainCalls,
    AccessCalls,
    CodeCalls,
    UserCalls,
    ExtractionCalls,
):
    pass
