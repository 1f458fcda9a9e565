"""Which languages some texts are written in."""

from collections import Counter
from collections.abc import Sequence

from recallq_shared.text import DEFAULT_LANGUAGE
from recallq_shared.text.english import STOP_WORDS
from recallq_shared.text.frequencies import KNOWN, published_stop_words, zipf
from recallq_shared.text.languages import CODES
from recallq_shared.text.words import letter_words

PLAINLY_ENGLISH = ((0.8, 0.0), (0.5, 0.2))
"""The identifier is not asked about a text that reaches either pair of shares: of its letters in well-known English
words, and of its words that are English stop words."""
OTHER_LETTERS, STOP_WORD_SHARE = 0.02, 0.1

_NAMES = {code: name for name, code in reversed(CODES.items())}
_NAMES |= {"no": "norwegian", "nn": "norwegian", "sr": "serbian", "hr": "serbian", "bs": "serbian", "arz": "arabic"}
_NAMES |= {"wuu": "chinese", "yue": "chinese", "pcm": DEFAULT_LANGUAGE, "sco": DEFAULT_LANGUAGE}
"""By the identifier's codes. It tells apart some that share a stemmer, and takes terse English for Nigerian Pidgin."""
_NOT_TEXT = {"zxx", "la"}
"""No language, and Latin, which is nearly always lorem ipsum."""


def bytes_by_language(texts: Sequence[str], least: int) -> Counter[str]:
    """By a language's name, or its ISO code if it has no name here.

    The identifier takes 80 MB, so it is not loaded unless the texts that may be foreign have the `least` bytes.
    """
    doubtful = [text for text in texts if not _is_plainly_english(text)]
    counts = Counter({DEFAULT_LANGUAGE: _size(texts) - _size(doubtful)})
    if _size(doubtful) >= least:
        import py3langid

        for text in doubtful:
            code = py3langid.classify(text)[0]
            name = _NAMES.get(code, code)
            if name == DEFAULT_LANGUAGE or (code not in _NOT_TEXT and _reads_as(code, text)):
                counts[name] += _size([text])
    return counts


def _is_plainly_english(text: str) -> bool:
    words = letter_words(text)
    known = _size([word for word in words if zipf(word, DEFAULT_LANGUAGE) >= KNOWN]) / max(_size(words), 1)
    stops = sum(len(word) > 1 and word in STOP_WORDS for word in words) / max(len(words), 1)
    return not words or any(known >= letters and stops >= share for letters, share in PLAINLY_ENGLISH)


def _reads_as(code: str, text: str) -> bool:
    """The identifier names some language for a log or a table too. Prose has stop words, or other letters."""
    letters, words = [each for each in text if each.isalpha()], [each for each in letter_words(text) if len(each) > 1]
    if sum(not letter.isascii() for letter in letters) > OTHER_LETTERS * len(letters):
        return True
    return sum(map(published_stop_words(code).__contains__, words)) > STOP_WORD_SHARE * len(words)


def _size(texts: Sequence[str]) -> int:
    return sum(len(text.encode()) for text in texts)
