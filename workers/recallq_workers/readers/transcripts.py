"""WebVTT and SRT: a meeting's transcript or a film's captions, as a conversation. A message's ID is when it starts."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

from recallq.wire.sources import Message, Source
from recallq_workers.readers.chats import distinct_ids
from recallq_workers.readers.dates import date_of
from recallq_workers.readers.decoding import decode, unfenced
from recallq_workers.readers.draft import label, one_line
from recallq_workers.readers.file import File, Refusal

_TIME = r"((?:\d{1,4}:)?\d\d?:\d\d?(?:[.,]\d+)?)"
_TIMING = re.compile(rf"^[ \t]*{_TIME}[ \t]*-+>[ \t]*{_TIME}.*", re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*\nNOTE(?:[ \t].*)?$(?:\n.*\S.*)*", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]([^<>]*)>")
_VOICE_IN_ID = re.compile(r'^\d+ "([^<>\n]+)" \(\d+\)[ \t]*\n(.*-->.*\n)', re.MULTILINE)
"""As Webex writes it."""
_MARKUP = re.compile(r"<rt>[^<]*|</?(?:[biuvc]|font|lang|ruby|rt|span)(?:[.\s][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*}", re.I)
_NEW_SPEAKER = re.compile(r">> ?|- ?(?!\d)")
_NAMED = re.compile(r"[\[(](?P<set_off>[^][()]{1,60})[])](?P<colon>:)?(?: |$)|(?P<name>[^:：!?]{1,60})(?:: |：|:$)")
_SENTENCE_END = re.compile(r"[.!?…。！？؟।][\"'”’)」]?$|]$")
_UNSPACED = re.compile(r"[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]")
_ZOOM_NAME = re.compile(r"GMT(\d{8})-(\d{6})")
_PAUSE_SECONDS = 3
_MESSAGE_CHARACTERS = 500
"""A long turn is divided at the next full stop after so many, or at twice as many."""


@dataclass(slots=True)
class _Speech:
    """A line of a cue; later, the lines that make one message."""

    start: float
    end: float
    text: str
    speaker: str | None = None
    opens_cue: bool = False
    opens_turn: bool = False
    """Somebody else speaks, who may have no name."""


def read(file: File) -> list[Source]:
    text = unfenced(decode(file)).replace("\xa0", " ")
    if not _TIMING.search(text) and text.strip() != "WEBVTT":
        raise Refusal("broken_file", "has no line of times such as `00:00:01.000 --> 00:00:04.000`; export it again")
    lines = _said_once(list(_cues(file, text)))
    if not any(line.speaker for line in lines):
        _take_names(lines)
    if not (turns := _turns(lines)):
        return []
    began = _began(file)
    messages = [
        Message(
            id=id, speaker=turn.speaker, text=turn.text, occurred_at=began and began + timedelta(0, int(turn.start))
        )
        for id, turn in zip(distinct_ids(_clock(turn.start) for turn in turns), turns, strict=True)
    ]
    return [Source(id=file.name, title=label(file.stem), occurred_at=began, messages=messages)]


def _began(file: File) -> datetime | None:
    zoom = _ZOOM_NAME.match(file.stem)
    return date_of(file, zoom and f"{zoom[1]}T{zoom[2]}")


def _seconds(time: str) -> float:
    return sum(float(part) * 60.0**n for n, part in enumerate(reversed(time.replace(",", ".").split(":"))))


def _clock(seconds: float) -> str:
    return f"{seconds // 3600:02.0f}:{seconds // 60 % 60:02.0f}:{int(seconds % 60):02}"


def _cues(file: File, text: str) -> Iterator[list[_Speech]]:
    """All between two lines of times is speech, but for comments and the second cue's ID, so that none is lost."""
    head, *pieces = _TIMING.split(_VOICE_IN_ID.sub(r"\2<v \1>", text))
    if "-->" in head:
        file.warn("begins with a cue whose times cannot be read, which was left out")
    for number in range(0, len(pieces), 3):
        start, end, body = pieces[number : number + 3]
        lines = _COMMENT.sub("", body).split("\n")[1:]
        if number + 3 < len(pieces):
            lines = lines[:-1]
            # A line of spaces does not end a cue: YouTube's cues begin with one.
            if len(lines) > 1 and (lines[-1].strip().isdigit() or not (lines[-2].strip() if lines[2:] else lines[0])):
                lines.pop()
        if any(re.search(r"\d\s*-->", line) for line in lines):
            file.warn(f"has a cue after {start} whose times cannot be read, and which was read as more of that one")
        yield list(_lines(_Speech(_seconds(start), _seconds(end), ""), "\n".join(lines)))


def _lines(cue: _Speech, text: str) -> Iterator[_Speech]:
    pieces = ["", *_VOICE.split(text)]
    for voice, said in zip(pieces[::2], pieces[1::2], strict=True):
        for line in filter(None, map(one_line, html.unescape(_MARKUP.sub("", said)).split("\n"))):
            mark = None if voice else _NEW_SPEAKER.match(line)
            spoken = line[mark.end() if mark else 0 :].removeprefix(f"{voice}: " if voice else "")
            yield replace(cue, text=spoken, speaker=label(html.unescape(voice)), opens_turn=bool(mark))


def _said_once(cues: list[list[_Speech]]) -> list[_Speech]:
    """Captions that roll up, as YouTube's do, repeat the last line of each cue as the first of the next."""
    cues = [cue for cue in cues if cue]
    repeats = [False, *(before[-1].text == cue[0].text for before, cue in pairwise(cues))]
    roll = 2 * sum(repeats) >= len(cues) and any(len(cue) > 1 for cue in cues)
    lines = []
    for cue, repeated in zip(cues, repeats, strict=False):
        for number, line in enumerate(cue[roll and repeated :]):
            lines.append(replace(line, opens_cue=not number))
    return lines


def _take_names(lines: list[_Speech]) -> None:
    """From `Ana: Hello`, `[Ana] Hello` or `(Ana)` above it. `Note: bring a pen` and `[Music]` name nobody."""
    found = [
        (line, named, (named["name"] or named["set_off"]).strip())
        for line, after in pairwise([*lines, None])
        if line and (named := _NAMED.match(line.text))
        if named.end() < len(line.text) or (after and not after.opens_cue)
    ]
    counts = Counter(name for *_, name in found)
    cues = sum(line.opens_cue for line in lines)
    most_are_named = 2 * sum(line.opens_cue for line, *_ in found) > max(cues, 2)
    opens_named = bool(found) and found[0][0] is lines[0]
    for line, named, name in found:
        words = name.split()
        is_name = 0 < len(words) < 5 and not any(word[0].islower() for word in words) and not name.isdigit()
        is_name &= bool(named["name"] or named["colon"])
        may_speak_once = opens_named and len(counts) > 1 and (len(words) > 1 or len(found) < 2 * len(counts))
        is_sure = counts[name] > 1 or name.isupper() or may_speak_once
        if (most_are_named and line.opens_cue) or (is_name and is_sure):
            line.speaker, line.text = label(name), line.text[named.end() :]
        elif is_name and line.opens_cue:
            line.opens_turn = True


def _turns(lines: list[_Speech]) -> list[_Speech]:
    """Some programs name the speaker of every cue, and others only each new one."""
    named = [line.speaker for line in lines if line.speaker and line.opens_cue]
    names_every_cue = any(a == b for a, b in pairwise(named)) and 2 * len(named) > sum(e.opens_cue for e in lines)
    turns: list[_Speech] = []
    latest: dict[str | None, _Speech] = {}
    speaker = last = None
    for line in lines:
        is_cut_short = speaker in latest and not _SENTENCE_END.search(latest[speaker].text[-2:])
        if line.speaker or line.opens_turn or (names_every_cue and line.opens_cue and not is_cut_short):
            speaker = line.speaker
        if not line.text:
            continue
        turn = latest.get(speaker)
        if turn and (speaker or not line.opens_turn) and _goes_on(turn, line, is_last=speaker == last):
            turn.text += line.text if _UNSPACED.match(turn.text[-1]) else f" {line.text}"
            turn.end = line.end
        else:
            latest[speaker] = replace(line, speaker=speaker)
            turns.append(latest[speaker])
        last = speaker
    return turns


def _goes_on(turn: _Speech, line: _Speech, *, is_last: bool) -> bool:
    """A sentence is kept whole, even if another speaker puts in a word."""
    pause = line.start - turn.end
    if _SENTENCE_END.search(turn.text[-2:]):
        return is_last and pause < _PAUSE_SECONDS and len(turn.text) < _MESSAGE_CHARACTERS
    resumes = pause < 3 * _PAUSE_SECONDS if is_last else pause < _PAUSE_SECONDS and line.text[0].islower()
    return resumes and len(turn.text) < 2 * _MESSAGE_CHARACTERS
