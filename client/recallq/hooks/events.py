"""`recallq hook HOST`: answering one event. It always exits with 0, since a host takes 2 as an order to block."""

import argparse
import json
import os
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from recallq.connection import DEFAULT_BRAIN, default_home, find_connection
from recallq.errors import NotConnectedError
from recallq.hooks import recalling
from recallq.hooks.backlog import Backlog
from recallq.hooks.hosts import HOSTS
from recallq.hooks.projects import project_of
from recallq.hooks.service import Service

EVENTS = START, PROMPT, STOP = "SessionStart", "UserPromptSubmit", "Stop"
PATIENCE_SECONDS = 1.0


@dataclass(frozen=True)
class Event:
    """The fields that both hosts send alike."""

    hook_event_name: str
    cwd: str
    session_id: str
    transcript_path: str
    prompt: str
    last_assistant_message: str

    @classmethod
    def parse(cls, data: bytes) -> "Event":
        with suppress(ValueError):
            if isinstance(sent := json.loads(data.decode("utf-8-sig", errors="replace")), dict):
                return cls(*(str(sent.get(name) or "") for name in cls.__dataclass_fields__))
        raise ValueError("The hook needs the host's event on standard input, as a JSON object.")


@dataclass
class Answer:
    event: str = ""
    context: str = ""
    """For the agent."""
    warnings: list[str] = field(default_factory=list)
    """For the user."""

    def write(self) -> None:
        output: dict[str, object] = {}
        if self.context:
            output["hookSpecificOutput"] = {"hookEventName": self.event, "additionalContext": self.context}
        if self.warnings:
            output["systemMessage"] = "recallq: " + " ".join(dict.fromkeys(self.warnings))
        if output:
            print(json.dumps(output), flush=True)


def main(host: str, arguments: list[str]) -> None:
    answer = Answer()
    try:
        options = _options(host, arguments)
        event = Event.parse(sys.stdin.buffer.read())
        if event.hook_event_name in EVENTS:
            backlog = Backlog(options.home or default_home(), options.brain, options.user_id)
            if event.transcript_path:
                backlog.watch(HOSTS[host], Path(event.transcript_path).expanduser())
            # A socket's timeout bounds neither a look-up of the name nor the sum of several calls.
            work = threading.Thread(target=_handle, args=(host, options, event, backlog, answer), daemon=True)
            work.start()
            work.join(PATIENCE_SECONDS)
    except (ValueError, OSError, argparse.ArgumentError) as error:
        answer.warnings.append(str(error))
    answer.write()


def _options(host: str, arguments: list[str]) -> argparse.Namespace:
    about = "Answer the event on standard input. `recallq hook install` sets the host up to call this."
    parser = argparse.ArgumentParser(f"recallq hook {host}", description=about, exit_on_error=False, allow_abbrev=False)
    parser.add_argument("--brain", "-b", default=os.environ.get("RECALLQ_BRAIN") or DEFAULT_BRAIN)
    parser.add_argument("--user-id")
    parser.add_argument("--home", type=Path)
    options, unknown = parser.parse_known_args(arguments)
    if unknown:
        raise ValueError(f"The hook takes --brain, --user-id and --home, and not {unknown[0]}.")
    return options


def _handle(host: str, options: argparse.Namespace, event: Event, backlog: Backlog, answer: Answer) -> None:
    """It fills in the answer as it goes, since it may not be waited for."""
    answer.event = event.hook_event_name
    path = Path(event.transcript_path).expanduser() if event.transcript_path else None
    try:
        home = options.home or default_home()
        service = Service(find_connection(home=options.home), options.brain, options.user_id, home, PATIENCE_SECONDS)
        # A conversation stays in the project where it began, or its replies would carry another's memory there.
        own = backlog.transcript(HOSTS[host], path) if path else None
        project, session = (own.project, own.session) if own else (project_of(Path(event.cwd)), event.session_id)
        if answer.event == PROMPT:
            answer.context = recalling.for_a_prompt(service, project, session, event.prompt)
        for warning in backlog.send(service, path, event.last_assistant_message):
            answer.warnings.append(warning)
        if answer.event == START:
            answer.context = recalling.at_the_start(service, project)
    except NotConnectedError:
        pass
    except Exception as error:
        answer.warnings.append(str(error))
