"""Random histories, against a plain model of what each recall may see."""

import copy
import random
from dataclasses import dataclass, field

import pytest

from tests.memory import change, erase, now, propose, span
from tests.service import ok

STEPS = 45
MODES = ("investigation", "strict_accepted", "strict_operational", "history")
PROJECTS = (None, None, "p", "q")
YEARS = ((None, None), (None, None), (2020, 2022), (2021, None))


def day(year):
    return year and f"{year}-01-01"


def scope_of(project):
    return {"project": project} if project else {}


def sees(project, asked):
    return None in (project, asked) or project == asked


@dataclass
class Source:
    project: str | None
    paragraphs: dict
    """Each is a fragment, by its heading."""
    retired: bool = False
    earlier: set = field(default_factory=set)

    def sent(self, id):
        text = "\n\n".join(f"# {heading}\n\n{words}" for heading, words in self.paragraphs.items())
        return {"id": id, "text": text, "scope": scope_of(self.project)}


@dataclass
class Revision:
    value: str
    supports: list
    """Pairs of a source's ID and the words that are cited."""
    years: tuple
    review: str = "proposed"
    withholds: bool = False
    set_aside: bool = False
    verified: bool = False

    def stands(self):
        return not self.set_aside and self.review != "rejected"

    def holds(self, year):
        return (self.years[0] or 0) <= year < (self.years[1] or 9999)

    def overlaps(self, other):
        return any(self.holds(year) and other.holds(year) for year in (2020, 2021, 2023))


@dataclass
class Claim:
    subject: str
    project: str | None
    revisions: dict

    @property
    def newest(self):
        return self.revisions[max(self.revisions)]


@dataclass
class Model:
    sources: dict = field(default_factory=dict)
    claims: dict = field(default_factory=dict)

    def visible(self, claim, revision, project):
        return sees(claim.project, project) and all(
            sees(self.sources[id].project, project) for id, _ in revision.supports
        )

    def intact(self, revision):
        return all(
            not self.sources[id].retired and words in self.sources[id].paragraphs.values()
            for id, words in revision.supports
        )

    def conflicts(self, claim, project):
        return sorted(
            id
            for id, other in self.claims.items()
            if claim.newest.stands() and other.newest.stands()
            and (other.subject == claim.subject and other.newest.value != claim.newest.value)
            and sees(claim.project, other.project) and claim.newest.overlaps(other.newest)
            and self.visible(other, other.newest, project)
        )  # fmt: skip

    def fragments(self, mode, project):
        rejected = [c.newest for c in self.claims.values() if c.newest.withholds and sees(c.project, project)]
        return {
            words
            for source in self.sources.values()
            for words in [
                *(() if source.retired else source.paragraphs.values()),
                *(source.earlier if mode == "history" else ()),
            ]
            if sees(source.project, project) and not mode.startswith("strict")
        } - {words for revision in rejected for _, words in revision.supports}

    def recalled(self, mode, project, year):
        """For each claim's text that is returned: its revision, its freshness and its conflicts."""
        found = {}
        for id, claim in self.claims.items():
            # Each value and start is stated once, so the last revision to state it is the one that history shows.
            stating = {(r.value, r.years[0]): (number, r) for number, r in sorted(claim.revisions.items())}
            for number, r in stating.values() if mode == "history" else [(max(claim.revisions), claim.newest)]:
                conflicts = self.conflicts(claim, project) if r is claim.newest else []
                rules = [self.visible(claim, r, project), mode == "history" or r.stands()]
                rules.append(r.holds(year or 2025) or (mode == "history" and not year))
                if mode.startswith("strict"):
                    rules += [
                        r.review == "accepted",
                        self.intact(r),
                        not conflicts,
                        r.verified or mode == "strict_accepted",
                    ]
                if all(rules):
                    found[id, number] = (r is claim.newest and not self.intact(r), conflicts)
        return found

    def erase_source(self, erased):
        self.sources.pop(erased, None)
        for claim in self.claims.values():
            for revision in claim.revisions.values():
                revision.supports = [support for support in revision.supports if support[0] != erased]
        gone = [id for id, claim in self.claims.items() if not claim.newest.supports]
        for claim in self.claims.values():
            claim.revisions = {number: r for number, r in claim.revisions.items() if r.supports}
        self.claims = {id: claim for id, claim in self.claims.items() if id not in gone}


class Run:
    def __init__(self, brain, seed):
        self.brain, self.random, self.model = brain, random.Random(seed), Model()
        self.past, self.made = [], 0

    def fresh(self, prefix):
        self.made += 1
        return f"{prefix}{self.made}"

    def write(self):
        sources = self.model.sources
        id = self.random.choice([*sources, *([self.fresh("s")] if len(sources) < 4 else [])])
        source = sources.setdefault(
            id, Source(self.random.choice(PROJECTS), {"A": self.fresh("Note "), "B": self.fresh("Note ")})
        )
        if not source.retired:
            source.paragraphs[self.random.choice("AB")] = self.fresh("Note ")
        source.retired = False
        source.earlier |= set(source.paragraphs.values())
        self.brain.add(source.sent(id))

    def retire(self):
        id = self.random.choice(list(self.model.sources))
        ok(self.brain.post(f"sources/{id}/retire", {}))
        self.model.sources[id].retired = True

    def erase_source(self):
        id = self.random.choice(list(self.model.sources))
        ok(erase(self.brain, "sources", id))
        for model in (self.model, *(model for _, model in self.past)):
            model.erase_source(id)
        self.forget_claims()

    def forget_claims(self):
        for _, model in self.past:
            model.claims = {id: claim for id, claim in model.claims.items() if id in self.model.claims}

    def cite(self):
        searchable = [id for id, source in self.model.sources.items() if not source.retired]
        chosen = self.random.sample(searchable, min(len(searchable), self.random.choice((1, 1, 2))))
        cited = [(id, self.random.choice(list(self.model.sources[id].paragraphs.values()))) for id in chosen]
        return cited, [span(self.model.sources[id].sent(id), f"{words}") for id, words in cited]

    def propose(self):
        cited, supports = self.cite()
        if not cited:
            return
        subject, years = self.random.choice("XYZ"), self.random.choice(YEARS)
        revision = Revision(self.fresh("v"), cited, years)
        named = {self.model.sources[id].project for id, _ in cited} - {None}
        times = {"valid_from": day(years[0]), "valid_until": day(years[1])}
        claim = ok(propose(self.brain, f"{subject}|note|{revision.value}", *supports, **times))
        self.model.claims[claim["id"]] = Claim(subject, named.pop() if len(named) == 1 else None, {1: revision})
        if self.random.random() < 0.7:
            self.amend(claim["id"], "accept")

    def amend(self, id=None, action=None):
        id = id or self.random.choice(list(self.model.claims))
        claim, number = self.model.claims[id], max(self.model.claims[id].revisions)
        revision, named = copy.deepcopy(claim.newest), {"id": id, "revision": number}
        match action or self.random.choice(
            ("accept", "reject", "reject", "withdraw", "verify", "verify", "revise", "revise", "erase")
        ):
            case "accept":
                revision.review, revision.withholds = "accepted", False
                ok(change(self.brain, named, "review", decision="accepted"))
            case "reject":
                revision.review, revision.withholds = "rejected", self.random.random() < 0.7
                ok(change(self.brain, named, "review", decision="rejected", withhold_evidence=revision.withholds))
            case "withdraw":
                revision.set_aside = True
                ok(change(self.brain, named, "withdraw"))
            case "verify":
                revision.verified = True
                ok(change(self.brain, named, "operational", state="verified", environments=["prod"]))
            case "revise":
                cited, supports = self.cite() if self.random.random() < 0.6 else ([], [])
                value = self.random.choice((revision.value, self.fresh("v")))
                reply = change(self.brain, named, "revise", value=value, supports=supports or None)
                assert reply.status_code == (409 if revision.review == "rejected" else 200)
                if revision.review == "rejected":
                    return
                revision = Revision(value, cited or revision.supports, revision.years)
            case "erase":
                ok(erase(self.brain, "claims", id))
                del self.model.claims[id]
                self.forget_claims()
                return
        claim.revisions[number + 1] = revision

    def step(self):
        acts = [self.write] * 3
        if len(self.model.sources) > 1:
            acts += [self.propose] * 5 + [self.retire, self.erase_source]
        self.random.choice(acts + [self.amend] * 7 * bool(self.model.claims))()
        self.past.append((now(), copy.deepcopy(self.model)))

    def check(self, mode):
        when, model = self.random.choice([(None, self.model), self.random.choice(self.past)])
        project, year = self.random.choice(PROJECTS), self.random.choice((None, None, 2020, 2023))
        asked = {
            "mode": mode,
            "knowledge_at": when,
            "fact_at": day(year),
            "scope": scope_of(project) | {"environment": "prod"},
        }
        channels = self.random.choice((["lexical"], ["lexical", "graph"], ["semantic"]))
        result = self.brain.recall(
            "note", channels=channels, semantic_min_similarity=-1, limit=50, context_bytes=65_536, **asked
        )
        items = result["context"]["items"]
        assert len(items) < 50
        fragments = {item["text"].rpartition("\n")[2] for item in items if item["kind"] == "fragment"}
        claims = {
            (claim["id"], claim["revision"]): (claim["freshness"] == "needs_verification", claim.get("conflicts", []))
            for claim in (item["claim"] for item in items if item["kind"] == "claim")
        }
        assert (fragments, claims) == (model.fragments(mode, project), model.recalled(mode, project, year)), asked
        return len(claims)


@pytest.mark.parametrize("seed", range(3))
def test_what_is_recalled_agrees_with_a_plain_model_in_every_mode_and_at_past_times(brain, seed):
    run, seen = Run(brain, seed), 0
    for _ in range(STEPS):
        run.step()
        seen += sum(run.check(mode) for mode in run.random.sample(MODES, 2))
    assert seen > 10
