"""What the analyser knows of English. In other languages, idf alone tells the words that matter."""


def listed(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = listed(
    """a about above after again against all also am an and any are aren as at be because been before being below
    between both but by can could couldn d did didn do does doesn doing don down during each either few for from
    further had hadn has hasn have haven having he her here hers herself him himself his how however i if in into is
    isn it its itself just ll m me might more most must my myself no nor not of off on once only or other our ours
    ourselves out over own re s same shall she should shouldn so some such t than that the their theirs them themselves
    then there these they this those through to too under until up us ve very was wasn we were weren what when where
    whether which while who whom whose why will with would wouldn you your yours yourself yourselves"""
)

FRAMING_WORDS = listed(
    """according anything chat conversation describe discuss earlier example explain give happen kind know let like
    likely many mean mention much need please previous purpose regarding remember remind say something specific talk
    tell text thing think type want way wonder"""
)
"""Words with which a question is put, and that its answer seldom holds: "remind me what kind you mentioned"."""

NAME_JOINERS = listed(
    "a al and at bin da das de del della den der des di do du el en for from ibn in la le of on the to van von with y"
)
"""Lower-case words that can stand inside a name: `Bank of England`, `Ludwig van Beethoven`."""

ABBREVIATIONS = listed("dr jr mr mrs ms mt prof sr st vs")

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_IRREGULAR = """become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught
    child:children choose:chose,chosen come:came draw:drew,drawn drink:drank drive:drove,driven eat:ate,eaten
    fall:fell,fallen feel:felt fight:fought fly:flew,flown forget:forgot,forgotten freeze:froze,frozen get:got,gotten
    give:gave,given go:went,gone,goes grow:grew,grown hear:heard hide:hid,hidden hold:held keep:kept know:knew,known
    lead:led lose:lost make:made man:men mean:meant meet:met mouse:mice pay:paid ride:rode,ridden run:ran say:said
    see:saw,seen sell:sold send:sent shoot:shot sing:sang,sung sleep:slept speak:spoke,spoken spend:spent stand:stood
    steal:stole,stolen swim:swam take:took,taken teach:taught tell:told think:thought throw:threw,thrown wear:wore,worn
    wife:wives win:won woman:women write:wrote,written"""

BASE_FORMS = {
    form: base for entry in _IRREGULAR.split() for base, forms in [entry.split(":")] for form in forms.split(",")
}
"""Irregular forms, which a stemmer cannot undo: "what did she buy?" is answered by "I bought"."""
