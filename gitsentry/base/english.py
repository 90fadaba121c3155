"""What search knows about English. Other languages are matched word for word."""

STOP_WORDS = frozenset(
    """a about also am an and are as at be been being but by can could d did do does doing for from
    had has have having he her hers him his how i if in into is it its just ll m me might my of on
    or our ours re s shall she should so some such t than that the their theirs them then there
    these they this those to too us ve very was we were what when where which who whom whose why
    will with would you your yours""".split()
)

# Forms that a suffix stemmer cannot reach; the first of each group stands for the others.
_IRREGULAR = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, draw drew drawn,
    drive drove driven, eat ate eaten, fall fell fallen, feel felt, find found, fly flew flown,
    forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
    go went gone goes, grow grew grown, hang hung, hear heard, hide hid hidden, hold held,
    index indices, keep kept, know knew known, lead led, lose lost, make made, mean meant, meet met,
    override overrode overridden, overwrite overwrote overwritten, pay paid, person people,
    rebuild rebuilt, rewrite rewrote rewritten, ride rode ridden, run ran, say said, see saw seen,
    sell sold, send sent, show shown, sing sang sung, sleep slept, speak spoke spoken, spend spent,
    steal stole stolen, stick stuck, take took taken, teach taught, tell told, think thought,
    throw threw thrown, understand understood, wake woke woken, wear wore worn, win won,
    write wrote written"""
BASE_FORMS = {
    form: group.split()[0] for group in _IRREGULAR.split(",") for form in group.split()[1:]
}

MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)

# Patterns over lower-case text.
TELLS_TIME = (
    r"\b(yesterday|today|tomorrow|tonight|ago|recently|last|next|since|weeks?|weekend|months?"
    r"|years?|(mon|tues|wednes|thurs|fri|satur|sun)day|20\d\d)\b"
)
ASKS_LATEST = r"\b(last time|latest|most recent(ly)?|newest)\b"
ASKS_KINDS = {
    r"\b(went wrong|gone wrong|broke|incidents?|outages?)\b": ("incident", "violation"),
    r"\b(decid\w+|decisions?|why did we|why do we)\b": ("decision",),
    r"\b(violat\w+)\b": ("violation",),
    r"\b(hand-?offs?|left off)\b": ("handoff",),
}
