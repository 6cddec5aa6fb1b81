"""What the word beside a number says that it is."""

import re

SCORE, RECORD, LIVES, OTHER, UNKNOWN = "score", "high score", "lives", "other", "unknown"

_SCORE = r"[s5]?c[o0]re|points?|pts|punkte|puntos|pontos|punti|puntaje|[1il] ?up"
_ROLES = {
    RECORD: r"\bh[i1l]\b|\bh[i1l]?[- .]?[s5]c|high|best|\btop|record|rekord|\bmax",
    OTHER: rf"(last|next|target|goal|enemy|cpu|computer|previous|needed)\W*({_SCORE})$",
    SCORE: rf"({_SCORE}|score.)$",
    LIVES: r"lives|\blife|ships?$|balls?$|\bmen$|health|\bhp$|hearts?$|tries|leben|vidas|vies$",
}
_NO_SCORE = (
    r"level|\blv|stage|wave|round|\brd$|world|time|clock|\bsec|bonus|fuel|ammo|bombs?$|fps|speed"
    r"|shield|energy|power|credit|left$|moves|shots|deaths|miss|combo|ratio|version|\bv$|2 ?up"
)


def role_of(label: str) -> str:
    label = label.lower()
    named = (role for role, pattern in _ROLES.items() if re.search(pattern, label))
    return next(named, OTHER if re.search(_NO_SCORE, label) else UNKNOWN)
