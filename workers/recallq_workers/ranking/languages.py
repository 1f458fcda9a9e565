"""What a question's language leaves of the two kinds of evidence: the model's cosine, and shared words."""

from collections import Counter
from functools import cache

from recallq_shared.text import DEFAULT_LANGUAGE
from recallq_shared.text.frequencies import stop_words
from recallq_shared.text.languages import CODES, LATIN, WRITTEN_IN, script_of
from recallq_shared.text.words import languages_of, letter_words
from recallq_workers.ranking.findings import Question

READ_CHARS = 600


def model_reads_script(question: Question) -> bool:
    """To an English model, any two texts in another script look alike."""
    return not question.english_only or question.text.isascii() or _main_script(letter_words(question.text)) == LATIN


def model_knows_language(question: Question) -> bool:
    """It does tell two German texts apart, a little. But it gives a high cosine to both for being German."""
    if not question.english_only:
        return True
    latin = [name for name in languages_of(question.text, question.language) if name in WRITTEN_IN[LATIN]]
    return model_reads_script(question) and all(CODES[name] == CODES[DEFAULT_LANGUAGE] for name in latin)


def languages_differ(question: str, text: str) -> bool:
    """Whether the question has another script than the text, or more stop words of another language than of its."""
    asked, said = letter_words(question[:READ_CHARS]), letter_words(text[:READ_CHARS])
    if (script := _main_script(asked)) != _main_script(said):
        return True
    in_question, in_text = (
        {name: sum(map(stops.__contains__, plain)) for name, stops in _stop_words_in(script).items()}
        for plain in (asked, said)
    )
    most = max(in_text.values(), default=0)
    return most > 0 and max(in_question.values()) > max(in_question[name] for name in in_text if in_text[name] == most)


def _main_script(plain: list[str]) -> str:
    """Japanese is written in three scripts at once, so they count as one."""
    scripts = (script_of(word[:1]) for word in plain)
    counts = Counter("CJK" if script.startswith(("HIRAGANA", "KATAKANA")) else script for script in scripts)
    return max(counts, key=counts.__getitem__, default=LATIN)


@cache
def _stop_words_in(script: str) -> dict[str, frozenset[str]]:
    """Chinese and Japanese share many words, and are not told apart."""
    return {name: stop_words(name) for name in WRITTEN_IN.get(script, ()) if script != "CJK"}
