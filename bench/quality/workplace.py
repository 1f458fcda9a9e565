"""A small brain of the kind that users bring: tickets, notes and chats, many in lower case.

It is model-labelled, and takes no part in fitting the weights.
"""

from datetime import UTC, datetime

from bench.quality.data import DataSet, Query
from bench.quality.memory import Embed, MemoryCorpus
from recallq.wire.sources import Message, Source

NOTES = {
    "OPS-4012": "checkout latency spiked after the tuesday deploy. root cause was a missing index in ledger-db.",
    "OPS-4021": "disk alert on build-07, cleared old docker layers",
    "OPS-4188": "customers see a blank invoice page. duplicate of BILL-77, closing",
    "BILL-77": "pdf renderer crashes on names with emoji. fixed by upgrading weasyprint, shipped in 4.2",
    "ledger-db": "ledger-db is the postgres cluster behind payments. the storage guild looks after it.",
    "guild": "storage guild meets on thursdays, ping marta okafor to get an invite",
    "heron": "the heron migration was signed off by orla quennell after two dry runs",
    "orla": "orla quennell reports to dmitri vasko and sits in the lisbon office",
    "lisbon": "lisbon office closes at 6pm, badge needed on weekends",
    "kestrel": "kestrel handles all outgoing email and retries bounces for three days",
    "mail-owner": "tomasz took over kestrel when priya left",
    "welcome": "signup sends the welcome message through kestrel",
    "vpn": "If the VPN drops, switch the client to TCP mode and reconnect.",
    "leave": "Employees get 28 days of paid leave, and may carry five into the next year.",
    "expenses": "Receipts must be submitted within 30 days. Meals are reimbursed up to 40 euros a day.",
    "laptop": "New laptops arrive with the disk encrypted.",
    "plants": "The office plants are watered on Mondays.",
    "bikes": "Bicycles go in the rack behind the loading dock.",
    "vault": "Vault tokens expire after 20 minutes.",
    "returns": "Money can be returned to a customer within a month of the purchase.",
    "backups": "Database snapshots are taken nightly at 03:00 and kept for two weeks.",
    "oncall": "The pager rotates every Wednesday. Swaps go through the team calendar.",
    "wifi": "guest wifi password is on the whiteboard in the kitchen",
    "supplier": "Our packaging comes from Halden Ltd.",
    "halden": "Halden Ltd was founded by Ingrid Solberg and ships from Bergen.",
    "boiler": "The boiler was serviced in spring, and the next check is due in October.",
}

CHATS = {
    ("2026-01-09", "user"): [
        "I live in Berlin, near the canal.",
        "Noted. Anything else I should know?",
        "I'm allergic to peanuts.",
    ],
    ("2026-02-14", "user"): [
        "my daughter mia turns six next month",
        "Do you have plans for it?",
        "a picnic at the zoo, probably",
    ],
    ("2026-03-20", "user"): [
        "I work at Corvid as a data analyst.",
        "How do you get there?",
        "By tram, about 20 minutes.",
    ],
    ("2026-06-02", "user"): [
        "Big news, we moved to Porto last week!",
        "Congratulations! How is it?",
        "Sunny and steep.",
    ],
    ("2026-07-11", "user"): ["I left Corvid and joined Tern Labs on Monday.", "Good luck in the new job!", "thanks"],
    ("2026-09-08", "user"): ["started learning the cello", "Nice! How often do you practise?", "twice a week for now"],
    ("2026-04-05", "Ana"): ["I am on the Basic plan.", "Which browser do you use?", "Firefox, mostly."],
    ("2026-08-20", "Ana"): ["Just upgraded to Pro.", "Great, the export feature is unlocked.", "perfect"],
}
"""By date and first speaker. An assistant takes every second turn."""

ANSWERABLE = {
    "why was checkout slow": ["OPS-4012"],
    "who looks after the database that caused the checkout latency?": ["OPS-4012", "ledger-db"],
    "when does the team that owns ledger-db meet": ["ledger-db", "guild"],
    "how was the blank invoice page fixed?": ["OPS-4188", "BILL-77"],
    "what was OPS-4021": ["OPS-4021"],
    "who is the boss of the person who approved the heron migration": ["heron", "orla"],
    "when does orla's office close": ["orla", "lisbon"],
    "who maintains the service that sends outgoing email?": ["kestrel", "mail-owner"],
    "how long is a bounced welcome message retried?": ["welcome", "kestrel"],
    "Who founded our packaging supplier?": ["supplier", "halden"],
    "vpn keeps disconnecting": ["vpn"],
    "How much vacation do I get?": ["leave"],
    "what's the limit for food expenses?": ["expenses"],
    "are our computers encrypted?": ["laptop"],
    "where can I park my bike?": ["bikes"],
    "could somebody kindly remind me how long Vault tokens typically last": ["vault"],
    "refund policy": ["returns"],
    "How long do we keep backups?": ["backups"],
    "when does on-call change over?": ["oncall"],
    "how do visitors get online?": ["wifi"],
    "who waters the plants and when": ["plants"],
    "when is the next boiler inspection?": ["boiler"],
    "What food should I avoid?": ["2026-01-09/2"],
    "does the user have any allergies?": ["2026-01-09/2"],
    "how old is my daughter?": ["2026-02-14/0"],
    "what are the plans for mia's birthday?": ["2026-02-14/2"],
    "how do I commute to Corvid?": ["2026-03-20/2"],
    "where do I live now?": ["2026-06-02/0"],
    "where do I work?": ["2026-07-11/0"],
    "what instrument do I play?": ["2026-09-08/0"],
    "what did we talk about last week?": ["2026-09-08/0"],
    "which plan is Ana on now?": ["2026-08-20/0"],
    "Which browser does Ana use?": ["2026-04-05/2"],
}

UNANSWERABLE = [
    "what is the boiling point of tungsten",
    "Who won the 1998 World Cup?",
    "what was OPS-9310",
    "Who approved the Pelican acquisition?",
    "what is our parental leave policy in Japan?",
    "how do I reset my Salesforce password?",
    "kubernetes ingress timeout",
    "what car does Ana drive?",
    "what is my dog called?",
    "Who is Dmitri Mendeleev?",
    "quarterly revenue forecast",
    "how do I bake sourdough bread?",
    "When was the Tokyo office opened?",
    "which team owns the search indexer",
    "what is Ana's blood type?",
    "best hiking trails in Patagonia",
]


def sources() -> list[Source]:
    notes = [Source(id=name, text=text) for name, text in NOTES.items()]
    return notes + [
        Source(
            id=f"chat {day}",
            occurred_at=datetime.fromisoformat(day).replace(tzinfo=UTC),
            messages=[
                Message(id=f"{day}/{turn}", speaker="assistant" if turn % 2 else speaker, text=text)
                for turn, text in enumerate(turns)
            ],
        )
        for (day, speaker), turns in CHATS.items()
    ]


def data_set(embed: Embed) -> DataSet:
    corpus = MemoryCorpus(sources(), embed)
    labelled = {**ANSWERABLE, **{question: [] for question in UNANSWERABLE}}
    queries = [Query(text, corpus, embed, frozenset(ids)) for text, ids in labelled.items()]
    return DataSet("workplace", queries, 5)
