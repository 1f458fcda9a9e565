from datetime import UTC, datetime

import pytest

from recallq_workers.readers.file import Refusal
from recallq_workers.readers.formats import read_file


def turns(*cues, name="a.vtt"):
    """Each cue lasts two seconds, and follows the last at once."""
    is_srt = name.endswith(".srt")
    text = "" if is_srt else "WEBVTT\nKind: captions\n\nSTYLE\n::cue { color: red }\n\n"
    for n, cue in enumerate(cues):
        times = f"00:00:{2 * n:02}.000 --> 00:00:{2 * n + 2:02}.000"
        head = f"{n + 1}\n{times.replace('.', ',')}" if is_srt else f"NOTE checked\nby hand\n\nab/{n}\n{times} line:0"
        text += f"{head}\n{cue}\n\n"
    [source] = read_file(name, text.replace("\n", "\r\n").encode("utf-8-sig")).sources
    return [(message.speaker, message.text) for message in source.messages]


def test_voices_make_turns_and_a_sentence_stays_whole_around_an_interjection():
    cues = "<v Falk, Ines>We move R&amp;D</v>", "<v.loud Bo>Mhm.</v>", "<v Falk, Ines>to <i>May</i>\nif x < 3.</v>"
    assert turns(*cues, "<v Bo>Note: fine.</v> <v\xa0Cy>Yes.</v>") == [
        ("Falk, Ines", "We move R&D to May if x < 3."),
        ("Bo", "Mhm."),
        ("Bo", "Note: fine."),
        ("Cy", "Yes."),
    ]


@pytest.mark.parametrize("name", ["a.vtt", "a.srt"])
@pytest.mark.parametrize("form", ["{}: {}", "[{}] {}", "[{}]: {}", "({})\n{}", ">> {}: {}", "- {}: {}"])
def test_a_name_may_open_each_cue(name, form):
    cues = ("Ana", "The plan is"), ("Ana", "this: wait."), ("bo’s iPad", "How long?"), ("Ana", "Until\n2027")
    assert turns(*(form.format(*cue) for cue in cues), name=name) == [
        ("Ana", "The plan is this: wait."),
        ("bo’s iPad", "How long?"),
        ("Ana", "Until 2027"),
    ]


def test_a_name_that_opens_a_turn_holds_until_the_next():
    cues = "Ana Lund: One.", "Two.", "Three.", "Bo: Four.", "Five."
    assert turns(*cues, name="a.srt") == [("Ana Lund", "One. Two. Three."), ("Bo", "Four. Five.")]


def test_a_cues_id_may_name_its_speaker():
    text = b'WEBVTT\n\n1 "Ana" (71)\n00:01.000 --> 00:02.000\nOne.\n\n2 "Bo" (9)\n00:02.000 --> 00:03.000\nTwo.\n'
    [source] = read_file("a.vtt", text).sources
    assert [(message.speaker, message.text) for message in source.messages] == [("Ana", "One."), ("Bo", "Two.")]


def test_captions_without_names_get_no_speaker():
    cues = "[Music]", "{\\an8}<font color=red>Open the</font>", "valve.", "Warning: it is hot.", "- Why?\n- Steam."
    texts = "[Music] Open the valve.", "Warning: it is hot.", "Why?", "Steam."
    assert turns(*cues, name="a.srt") == [(None, text) for text in texts]


def test_captions_that_roll_up_say_each_line_once():
    cues = (
        " \nopen<00:00:01.000><c> the</c>",
        "open the\n ",
        "open the\nred<c> valve</c>",
        "red valve\n ",
        "red valve\nnow",
    )
    assert turns(*cues) == [(None, "open the red valve now")]


def test_a_message_is_named_by_its_start_and_dated_from_the_start_of_the_recording():
    text = b"WEBVTT\n\n0:1.5 --> 0:2.0\n<v Ana>One.\n\n01:02:03.000 --> 01:02:04.000\n<v Ana>Two.\n"
    [source] = read_file("GMT20260314-090000_Recording.transcript.vtt", text).sources
    assert [message.id for message in source.messages] == ["00:00:01", "01:02:03"]
    assert source.messages[1].occurred_at == datetime(2026, 3, 14, 10, 2, 3, tzinfo=UTC)


def test_broken_times_lose_no_words_in_silence():
    read = read_file("a.srt", b"1\n00:00:01,000 --> 00:00:02,000\nOne\n\n2\n00:00:03 --> soon\nTwo\n")
    assert read.sources[0].messages[0].text.endswith("Two") and "cannot be read" in read.warnings[0]
    with pytest.raises(Refusal, match="no line of times"):
        read_file("a.vtt", b"Only words")
