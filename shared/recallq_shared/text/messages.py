"""What kind of message a text is: whether it only asks, only thanks, or leans on earlier ones, for example."""

import re

from recallq_shared.text.english import STOP_WORDS, listed
from recallq_shared.text.questions import refers_back
from recallq_shared.text.sentences import sentence_spans

_LONGEST_ACKNOWLEDGEMENT, _LONGEST_NON_ANSWER, _LONGEST_LEANING = 100, 300, 60
_THANKS = listed(
    """alright anytime appreciate appreciated awesome cheers cool excellent got gotcha great helpful k makes noted ok
    okay perfect sounds thank thanks thx understood welcome"""
)
_FILLERS = listed("ah else glad good happy help know let letting lot mind much nice oh really remember sense sharing")
_WORD = re.compile(r"\w+")
_FIRST_PERSON = re.compile(r"\b(?:i|my|me|we|our)\b", re.IGNORECASE)
_ENDS_AS_A_QUESTION = re.compile(r"[?？؟]\W*$")
_OPENS_AS_A_QUESTION = re.compile(
    r"\W*(?:(?:what|when|where|who|why|how)(?:['’]?s)?\b(?! (?:i|we|he|she|they|it|a|the|my)\b)|which\b"
    r"|(?:am|is|are|was|were|do|does|did|have|has|can|could|will|would|should) (?:i|you|we|he|she|they|there|my|our)\b"
    r"|(?:please )?(?:tell me|remind me (?!to\b)))",
    re.IGNORECASE,
)
_DOES_NOT_KNOW = re.compile(
    r"\bi\b[^.!?]{0,20}(?:n['’]t|not|\bno|unable to) (?:\w+ ){0,3}?"
    r"(?:know|sure|idea|aware|find|see|have|recall|remember|record|information|access)\b"
    r"|\byou(?:['’]ve| have| did)?(?:n['’]t| not| never) (?:\w+ )?(?:told|tell|said|say|mention|share|give)"
    r"|\b(?:no|nothing) (?:record|information|saved|stored|on file)\b",
    re.IGNORECASE,
)


def only_asks(text: str) -> bool:
    """Whether every sentence is a question. In a chat, people often leave out the question mark."""
    return not _statements(text)


def is_personal(text: str) -> bool:
    """Whether a sentence that is no question is in the first person."""
    return any(map(_FIRST_PERSON.search, _statements(text)))


def _statements(text: str) -> list[str]:
    sentences = (text[start:end] for start, end in sentence_spans(text))
    return [s for s in sentences if not _ENDS_AS_A_QUESTION.search(s[-8:]) and not _OPENS_AS_A_QUESTION.match(s)]


def is_acknowledgement(text: str) -> bool:
    """Whether it says no more than "Thanks!" or "Got it". A plain "yes" or "no" may be an answer, and is not one."""
    if len(text) > _LONGEST_ACKNOWLEDGEMENT:
        return False
    words = set(_WORD.findall(text.lower()))
    return (
        not words.isdisjoint(_THANKS)
        and words.isdisjoint(("no", "not"))
        and not words - _THANKS - _FILLERS - STOP_WORDS
    )


def leans_on_earlier_ones(text: str) -> bool:
    """Whether it is brief, and has a word such as "it" or no more than one content word: "make it 15", "oops, 6"."""
    if len(text) > _LONGEST_LEANING:
        return False
    content = [word for word in _WORD.findall(text.lower()) if word.isalpha() and word not in STOP_WORDS]
    return refers_back(text) or (len(content) < 2 and text.isascii())


def is_non_answer(text: str) -> bool:
    """Whether it is brief, and says that the speaker does not know or was never told."""
    return len(text) <= _LONGEST_NON_ANSWER and _DOES_NOT_KNOW.search(text) is not None
