from datetime import UTC, date, datetime

import numpy as np
import pytest

from bench.quality.data import Query
from bench.quality.measuring import rank
from bench.quality.memory import MemoryCorpus
from recallq.wire.sources import Source
from recallq_shared.text.dates import periods, told_periods
from recallq_shared.text.frequencies import stop_words
from recallq_shared.text.languages import CODES, is_language
from recallq_shared.text.relative_dates import _phrases
from recallq_shared.text.words import keywords, words
from recallq_workers.embedding.local import LocalModel
from recallq_workers.jobs.languages import language_for, language_shares
from recallq_workers.ranking.languages import languages_differ
from tests.languages import CHINESE, ENGLISH, GERMAN

NOW = datetime(2026, 9, 16, 12, tzinfo=UTC)
MIXED = "german+spanish+english"


@pytest.fixture(scope="module")
def english_model():
    return LocalModel().embed


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        (MIXED, "Versicherungen", "Versicherung"),
        (MIXED, "canciones", "canción"),
        (MIXED, "bought", "buying"),
        ("english", "книгами", "книга"),
        ("english", "والكتاب", "كتاب"),
        ("arabic", "وبالمدرسة", "مدرسة"),
        ("none", "٢٠٢٦", "2026"),
        ("persian", "۴۲", "42"),
    ],
)
def test_two_forms_of_a_word_match(language, one, other):
    assert words(one, language) == words(other, language)


def test_a_word_has_the_same_stem_in_any_text():
    [stem] = words("Kinder", MIXED)
    assert stem in words("the Kinder surprise was sold out", MIXED)
    assert stem in words("die Kinder sind in der Schule", MIXED)


def test_a_language_without_a_stemmer_does_not_borrow_one():
    assert words("книгами", "ukrainian") == ["книгами"]


def test_stop_words_are_those_of_the_question_s_language():
    assert keywords("Wie war die Miete?", MIXED) == words("Miete", MIXED)
    assert keywords("Who did not die in the war?", MIXED) == words("die war", MIXED)
    assert keywords("Где моя кошка и что она ест?", "english") == words("моя кошка ест", "english")
    assert "什么" not in keywords("猫吃什么", "chinese")
    assert keywords("Wie war die Miete?", "english") == words("wie war die Miete", "english")


@pytest.mark.parametrize(
    ("question", "start", "end"),
    [
        ("¿Qué compré ayer?", date(2026, 9, 15), date(2026, 9, 16)),
        ("Was war vorgestern?", date(2026, 9, 14), date(2026, 9, 15)),
        ("Was habe ich letzten Monat bestellt?", date(2026, 8, 1), date(2026, 9, 1)),
        ("Wer hat vor 3 Tagen angerufen?", date(2026, 9, 13), date(2026, 9, 14)),
        ("我上周买了什么？", date(2026, 9, 7), date(2026, 9, 14)),
        ("大前天的会议", date(2026, 9, 13), date(2026, 9, 14)),
        ("Что будет завтра?", date(2026, 9, 17), date(2026, 9, 18)),
    ],
)
def test_a_relative_date_is_read_in_other_languages(question, start, end):
    assert [period[:2] for period in periods(question, NOW, MIXED)] == [(start, end)]
    assert [period[:2] for period in told_periods(question, NOW, MIXED)] == [(start, end)]


def test_a_part_of_a_word_and_an_impossible_count_are_no_dates():
    assert periods("¿Dónde está el player?", NOW, MIXED) == []
    assert periods("Was war vor 99999999999 Tagen, oder vor 1,5 Tagen?", NOW, MIXED) == []


def test_a_language_is_one_name_or_several():
    assert all(map(is_language, ["none", "porter", "chinese", MIXED]))
    assert not any(map(is_language, ["klingon", "german+", "german+german", "none+german"]))


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        ([], "english"),
        (GERMAN[:2], "english"),
        (GERMAN, "german"),
        (ENGLISH * 2 + GERMAN + CHINESE, "chinese+german+english"),
        (ENGLISH * 50 + GERMAN, "english"),
        (["x_1 = frobnicate(qz, 0x1F); // TODO"] * 40, "english"),
    ],
)
def test_a_language_counts_once_a_real_share_of_the_text_is_in_it(texts, language):
    assert language_for(language_shares(texts)) == language


def test_a_language_that_counts_is_not_dropped_for_a_small_fall_in_its_share():
    assert language_for(language_shares(ENGLISH * 50 + GERMAN, "german+english")) == "german+english"


def test_every_language_s_published_data_can_be_read():
    for name, code in CODES.items():
        assert all(phrase.pattern.groups == (phrase.number is None) for phrase in _phrases(code)), name
        assert len(stop_words(name)) < 200


@pytest.mark.parametrize(
    ("question", "text", "differ"),
    [
        ("Wer hat den Schlüssel?", ENGLISH[1], True),
        ("Who has the spare key?", GERMAN[1], True),
        ("Kubernetes 是什么", ENGLISH[1], True),
        ("Who has the spare key?", ENGLISH[1], False),
        ("spare key", ENGLISH[1], False),
        ("Wo stehen die Fahrräder?", GERMAN[1], False),
        ("パスポートはいつ切れますか", "旅券の有効期限は来年三月。", False),
    ],
)
def test_a_question_is_told_from_a_text_in_another_language(question, text, differ):
    assert languages_differ(question, text) == differ


@pytest.mark.parametrize(
    ("language", "texts", "unrelated", "answered"),
    [
        (
            "english",
            ["Моя сестра живёт в Казани.", "Котёл сломался зимой."],
            "Сколько весит Юпитер?",
            "Где живёт сестра?",
        ),
        ("english", ["Ο λέβητας χάλασε τον χειμώνα."], "Πόσο ζυγίζει ένας ελέφαντας;", "Πότε χάλασε ο λέβητας;"),
        ("german", GERMAN, "Wie schwer ist eigentlich ein Elefant?", "Wo stehen unsere Fahrräder?"),
    ],
)
def test_the_english_model_s_cosine_is_no_evidence_in_another_language(
    english_model, language, texts, unrelated, answered
):
    corpus = MemoryCorpus(
        [Source(id=str(at), text=text) for at, text in enumerate(texts)], english_model, language=language
    )
    asked = [rank(Query(text, corpus, english_model, frozenset()), 5).supported for text in (unrelated, answered)]
    assert asked == [False, True]


@pytest.mark.parametrize(("cosine", "supported"), [(0.78, False), (0.85, True)])
def test_across_languages_messages_barely_over_the_floor_are_no_support(cosine, supported):
    def at_cosine(value):
        return lambda texts: np.array([[value, np.sqrt(1 - value**2)]] * len(texts), np.float32)

    chat = Source(id="chat", messages=[{"role": "user", "text": text} for text in ENGLISH])
    corpus = MemoryCorpus([chat], at_cosine(1))
    query = Query("У кого запасной ключ?", corpus, at_cosine(cosine), frozenset(), floor=0.76, english_only=False)
    assert rank(query, 5).supported == supported
