"""`recallq claim`."""

import re
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from recallq.cli import options
from recallq.cli.commands import Commands
from recallq.cli.failure import Exit, Failure
from recallq.cli.terminal import line, print_fields, print_json, print_list, say
from recallq.connection import DEFAULT_BRAIN

if TYPE_CHECKING:
    from recallq.calls.claims import Validity
    from recallq.client import Client
    from recallq.wire.claims import Claim, NewSupport

app = Commands(name="claim", help="Propose, review and revise claims.", no_args_is_help=True)

Id = Annotated[str, typer.Argument(help="The claim's ID.")]
Revision = Annotated[
    int | None, typer.Option(metavar="N", help="Fail unless this is the newest revision: the one that you read.")
]
Note = Annotated[str | None, typer.Option(metavar="TEXT", help="Why. It is kept with the revision.")]
ValidFrom = Annotated[str | None, typer.Option(metavar="TIME", help="When it starts to hold.")]
ValidUntil = Annotated[str | None, typer.Option(metavar="TIME", help="When it stops holding.")]
Standing = Annotated[
    bool | None, typer.Option("--standing/--not-standing", help="Whether it comes with every recall in its scope.")
]
Sources = Annotated[
    list[str] | None,
    typer.Option("--source", "-s", metavar="ID", help="A source that supports it. Repeat it for more."),
]
Code = Annotated[
    list[str] | None, typer.Option("--code", metavar="FACT", help="Code that supports it: REPOSITORY:PATH[#SYMBOL].")
]
Quote = Annotated[
    str | None, typer.Option("--quote", "-q", metavar="TEXT", help="Cite just these words of each --source.")
]


def _supports(
    client: "Client", sources: list[str] | None, quote: str | None, code: list[str] | None
) -> "list[NewSupport]":
    from recallq.wire.claims import NewSupport

    if quote is not None and not (sources and quote.strip()):
        raise Failure("--quote needs some words, and a --source that holds them.", Exit.BAD_INPUT)
    cited = [_quoted(client, id, quote) if quote else NewSupport(source_id=id) for id in sources or ()]
    return [*cited, *(NewSupport(code=fact) for fact in code or ())]


def _quoted(client: "Client", id: str, quote: str) -> "NewSupport":
    """Where the quoted words first occur, whatever the line breaks between them."""
    from recallq.wire.claims import NewSupport

    source, words = client.source(id, **options.ANY_SCOPE), re.compile(r"\s+".join(map(re.escape, quote.split())))
    texts: dict[str | None, str] = {message.id: message.text for message in source.messages or ()}
    for message_id, text in (texts or {None: source.text or ""}).items():
        if found := words.search(text):
            start = len(text[: found.start()].encode())
            span = start, start + len(found[0].encode())
            return NewSupport(source_id=id, version=source.version, message_id=message_id, bytes=span)
    raise Failure(f"{id} does not hold the words of --quote. See `recallq source show`.", Exit.BAD_INPUT)


def _newest(client: "Client", id: str, revision: int | None) -> int:
    return client.claim(id, **options.ANY_SCOPE).revision if revision is None else revision


def _report(claim: "Claim", as_json: bool) -> None:
    if as_json:
        return print_json(claim)
    states = (claim.review, claim.lifecycle, claim.freshness.replace("_", " "), claim.operational)
    say(f"{claim.id}, revision {claim.revision}: {', '.join(states)}.")
    if claim.conflicts:
        say(f"It conflicts with {', '.join(claim.conflicts)}.")
    return None


@app.command()
def propose(
    subject: str,
    predicate: str,
    value: str,
    scope: options.ClaimScope,
    sources: Sources = None,
    quote: Quote = None,
    code: Code = None,
    valid_from: ValidFrom = None,
    valid_until: ValidUntil = None,
    note: Note = None,
    standing: Annotated[bool, typer.Option("--standing", help="Bring it with every recall in its scope.")] = False,
    multi_valued: Annotated[
        bool, typer.Option("--multi-valued", help="Other values can hold beside this one, as with allergies.")
    ] = False,
    for_all: options.ForAll = None,
    brain: options.Brain = DEFAULT_BRAIN,
    as_json: options.Json = False,
    home: options.Home = None,
) -> None:
    """State a claim with its evidence, as in: Vault "listens on" 8200 -s runbook -q "port 8200"."""
    if not (sources or code):
        raise Failure("A claim needs evidence. Name it with --source or --code.", Exit.BAD_INPUT)
    with options.connect(brain, home) as client:
        claim = client.propose(
            subject,
            predicate,
            value,
            _supports(client, sources, quote, code),
            scope=scope,
            for_all=options.dimensions(for_all),
            valid_from=valid_from,
            valid_until=valid_until,
            note=note,
            standing=standing,
            multi_valued=multi_valued,
        )
    _report(claim, as_json)


@app.command("list")
def list_claims(
    client: options.BrainClient,
    review: Annotated[Literal["proposed", "accepted", "rejected"] | None, typer.Option(help="Only these.")] = None,
    lifecycle: Annotated[Literal["active", "withdrawn"] | None, typer.Option(help="Only these.")] = None,
    freshness: Annotated[
        Literal["current", "needs_verification", "superseded"] | None, typer.Option(help="Only these.")
    ] = None,
    conflicted: Annotated[bool, typer.Option("--conflicted", help="Only those in a conflict.")] = False,
    subject: Annotated[str | None, typer.Option(metavar="TEXT", help="Only those with this subject.")] = None,
    source: Annotated[str | None, typer.Option(metavar="ID", help="Only those that this source supports.")] = None,
    standing: Annotated[bool, typer.Option("--standing", help="Only the standing ones.")] = False,
    limit: options.Limit = None,
    project: options.Project = None,
    user_id: options.UserId = None,
    for_all: options.ForAll = None,
    as_json: options.Json = False,
) -> None:
    """List the claims."""
    claims = client.claims(
        review=review,
        lifecycle=lifecycle,
        freshness=freshness,
        conflicted=conflicted or None,
        subject=subject,
        source_id=source,
        standing=standing or None,
        **options.narrowed(options.scope_of(project, user_id), for_all),
    )
    fields = ("id", "revision", "review", "lifecycle", "freshness", "conflicts", "subject", "predicate", "value")
    print_list(islice(claims, limit), fields, as_json, "No claim matches.")


@app.command()
def show(id: Id, client: options.BrainClient, as_json: options.Json = False) -> None:
    """Show a claim and what it cites."""
    claim = client.claim(id, **options.ANY_SCOPE)
    if as_json:
        print_json(claim)
        return
    print_fields((name, value) for name, value in claim if name != "supports")
    for support in claim.supports:
        place = [support.code or f"{support.source_id}, version {support.version}"]
        place += [f"message {support.message_id}"] if support.message_id else []
        print("", line(", ".join(place + ([] if support.intact else ["since changed"]))), sep="\n")
        if support.excerpt:
            print("   ", line(support.excerpt))


@app.command()
def history(id: Id, client: options.BrainClient, as_json: options.Json = False) -> None:
    """List a claim's revisions, newest first."""
    fields = ("revision", "written_at", "author", "review", "lifecycle", "operational", "value", "note")
    print_list(client.revisions(id, **options.ANY_SCOPE), fields, as_json, "It has none.")


@app.command()
def review(
    id: Id,
    decision: Annotated[
        Literal["accepted", "rejected", "proposed"], typer.Argument(help="`proposed` takes a decision back.")
    ],
    client: options.BrainClient,
    withhold: Annotated[
        bool | None,
        typer.Option(
            "--withhold-evidence/--keep-evidence",
            help="A rejection keeps the cited spans out of recall. Withhold whole sources too, or nothing.",
            show_default=False,
        ),
    ] = None,
    revision: Revision = None,
    note: Note = None,
    as_json: options.Json = False,
) -> None:
    """Accept or reject a claim. It needs the admin role."""
    revision = _newest(client, id, revision)
    _report(
        client.review(id, decision, revision=revision, withhold_evidence=withhold, note=note, **options.ANY_SCOPE),
        as_json,
    )


@app.command()
def revise(
    id: Id,
    client: options.BrainClient,
    value: Annotated[str | None, typer.Option(metavar="TEXT", help="The new value.")] = None,
    sources: Sources = None,
    quote: Quote = None,
    code: Code = None,
    valid_from: ValidFrom = None,
    valid_until: ValidUntil = None,
    standing: Standing = None,
    revision: Revision = None,
    note: Note = None,
    as_json: options.Json = False,
) -> None:
    """Change a claim's value, its supports or its time; an empty time clears it. It then awaits review again.

    A change of --standing alone keeps its review.
    """
    given: Validity = {"note": note}
    if standing is not None:
        given["standing"] = standing
    if valid_from is not None:
        given["valid_from"] = valid_from or None
    if valid_until is not None:
        given["valid_until"] = valid_until or None
    supports = _supports(client, sources, quote, code) or None
    revision = _newest(client, id, revision)
    _report(
        client.revise(id, revision=revision, value=value, supports=supports, within=options.ANY_SCOPE, **given),
        as_json,
    )


@app.command()
def withdraw(
    id: Id, client: options.BrainClient, revision: Revision = None, note: Note = None, as_json: options.Json = False
) -> None:
    """Take a claim out of recall, and keep its history. Revising it brings it back."""
    _report(client.withdraw(id, revision=_newest(client, id, revision), note=note, **options.ANY_SCOPE), as_json)


@app.command()
def supersede(
    id: Id,
    by: Annotated[str, typer.Option(metavar="ID", help="The claim that takes its place.")],
    client: options.BrainClient,
    revision: Revision = None,
    note: Note = None,
    as_json: options.Json = False,
) -> None:
    """Record that another claim takes this one's place."""
    _report(
        client.supersede(id, by=by, revision=_newest(client, id, revision), note=note, **options.ANY_SCOPE), as_json
    )


@app.command()
def operational(
    id: Id,
    state: Literal["declared", "implemented", "deployed", "verified"],
    client: options.BrainClient,
    environments: Annotated[
        list[str] | None, typer.Option("--environment", metavar="ID", help="Where. Repeat it for more.")
    ] = None,
    revision: Revision = None,
    note: Note = None,
    as_json: options.Json = False,
) -> None:
    """Record how far a claim has been put into effect."""
    revision = _newest(client, id, revision)
    _report(
        client.set_operational(
            id, state, revision=revision, environments=environments or (), note=note, **options.ANY_SCOPE
        ),
        as_json,
    )
