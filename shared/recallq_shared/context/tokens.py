"""An estimate of how many tokens a text takes, which needs no model's vocabulary and errs on the high side."""

import re

_ONE_TOKEN = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}|[ ]{2,8}|[^ ]")


def estimate_tokens(text: str) -> int:
    return len(_ONE_TOKEN.findall(text)) + (len(text.encode()) - len(text)) // 4
