"""Ordinary English words, to tell them from names when they open a sentence and so have a capital."""

from recallq_shared.text.english import BASE_FORMS, listed

_VERBS = listed(
    """accept add agree alert allow answer apply approve arrange ask assign attend avoid book borrow bring brief buy
    call cancel catch cc change chat check choose click close come compare configure confirm congratulate consider
    consult contact copy create delete deploy describe disable discuss download drop e-mail email enable ensure enter
    escalate explain feature find finish fix follow forward get give go greet hear help hire include inform install
    interview introduce invite involve join keep know learn leave let like list listen look loop love make marry meet
    mention message miss move name need note notify nudge offer open order page pay phone pick ping plan play prefer
    prepare promise put query reach read receive recommend refer remember remind remove replace reply report request
    restart return review ring run say schedule see seem select send set share show sign speak star start stop submit
    suggest take talk tell test text thank think try turn update upgrade upload use verify visit wait want warn watch
    welcome work write"""
)
_LEAD_INS = listed(
    """according actually ah alongside although always among anyway apparently born cheers congrats currently dear
    despite earlier even eventually finally hello hence hey hi indeed initially instead last lately later like luckily
    maybe meanwhile moreover never nevertheless next nice often oh ok okay originally otherwise per perhaps please
    previously probably recently regarding sadly since sometimes soon sorry still sure though thus today tomorrow
    tonight unfortunately unless unlike upon usually via well whenever whereas within without wow yeah yep yes
    yesterday yet"""
)
_OTHERS = listed(
    """access account action address agenda amount anyone anything application approval area attendee author
    background backup bad best better budget bug build business capacity case cause check child client code colleague
    comment company conclusion contract cost country customer data date day deadline decision default delivery
    department description design detail development discussion document employee error event every everybody
    everyone everything example family feedback figure file first five food four friend goal good great group guest
    health history home hour house idea important information input invoice issue item job last life location lunch
    manager many meeting member method minute money month morning much music name new night nobody none nothing number
    office old one option output overview owner parameter part participant party password payment people performance
    person place policy price priority problem process product progress project purpose question reason reminder
    result risk room sale school second security server service several shipping situation small somebody someone
    something source staff status step student subject summary supplier support system table task team thing third
    three ticket time tip title topic total training travel trip two type user value vendor version warning water
    weather week weekend year"""
)


def _bases(word: str) -> set[str]:
    """The forms that the word may be an inflection of: `pinged` of `ping`, `stopped` of `stop`."""
    found = {word, BASE_FORMS.get(word, word), word.removesuffix("s"), word.removesuffix("es")}
    for ending in ("ed", "ing", "ies"):
        if word.endswith(ending) and len(root := word.removesuffix(ending)) > 1:
            found |= {root, root + "e", root[:-1], root[:-1] + "y", root + "y"}
    return found


def leads_in(word: str) -> bool:
    """Whether the word, in lower case, is one that stands before a name and is no part of it: `ask`, `dear`."""
    return word in _LEAD_INS or not _VERBS.isdisjoint(_bases(word))


def is_common(word: str) -> bool:
    """Whether the word, in lower case, is known to be ordinary. Most ordinary words are not listed."""
    return leads_in(word) or not _OTHERS.isdisjoint(_bases(word))
