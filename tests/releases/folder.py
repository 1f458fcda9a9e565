"""A folder that a release's `recallq add` is given."""

from tests.documents import zipped
from tests.uploading import chatgpt, slack_day, whatsapp

CHAT = "WhatsApp Chat with Noor.txt"


def slack(**texts):
    return zipped({"users.json": '[{"id": "U1", "name": "ana"}]', "general/2026-03-14.json": slack_day(**texts)})


FILES = {
    "pay.md": "Salaries rise.",
    "likes.json": '[{"user_id": "ana", "likes": "tea"}, {"user_id": "bo", "likes": "cocoa"}]',
    "march.json": chatgpt(a=["One"]),
    "march.zip": slack(s1="One"),
    CHAT: whatsapp("01 Noor: One"),
}
