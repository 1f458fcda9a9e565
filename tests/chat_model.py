"""A chat endpoint like OpenAI's on loopback. It finds a few kinds of fact by pattern, and can be told to misbehave."""

import json
import re

from tests.provider import KEY, Provider

FACTS = {
    r"I (?:live in|moved to) (\w+)": {"predicate": "lives in"},
    r"I am allergic to (\w+)": {"predicate": "is allergic to", "multi_valued": True, "standing": True},
}


def completion(content):
    text = content if isinstance(content, str) else json.dumps({"claims": content})
    return (
        200,
        {},
        {"choices": [{"message": {"content": text}}], "usage": {"prompt_tokens": 100, "completion_tokens": 7}},
    )


def claim(quote, predicate, value, **more):
    return {"quote": quote, "subject": "user", "predicate": predicate, "value": value, **more}


def shown(call):
    """The data that a call gave the model to read."""
    return json.loads(call["messages"][-1]["content"])


class ChatModel(Provider):
    def answer(self, path, authorization, call):
        self.calls.append(call)
        self.open.wait()
        if self.script:
            return self.script.pop(0)
        if (path, authorization) != ("/v1/chat/completions", f"Bearer {KEY}"):
            return 401, {}, {"error": f"Incorrect key: {authorization}"}
        return completion(
            [
                claim(found[0], value=found[1], **fact)
                for message in shown(call)["messages"]
                for pattern, fact in FACTS.items()
                for found in re.finditer(pattern, message["text"])
                if message.get("new")
            ]
        )
