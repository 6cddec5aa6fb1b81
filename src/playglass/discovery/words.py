"""What the text on a screen asks for, and what it warns of."""

import re
from collections.abc import Iterator, Sequence

from playglass.discovery.scouts import Steps
from playglass.discovery.text import Box, Line

_LABELS = (  # of a menu, the likeliest first
    r"new ?game|start|play|begin",
    r"(1|one|single) ?p(layer)?|local ?game|solo",
    r"classic|arcade|campaign|story|easy|normal|original",
)
_GO_ON = r"ok|continue|skip"
_PROMPT = r"press|hit|push|tap|click"
_ASKS = rf"({_PROMPT})(\W+[a-z\d]+|enter\w*|space\w*|any\w*|start\w*|fire\w*|\wto\w*)|insert coin"
_UNSAFE = (
    r"net(work)?|online|internet|server|join|host|multi ?player|log ?in|sign|share|https?|www|buy|"
    r"shop|store|purchase|donate|delete|erase|reset|install|update|options?|settings|config\w*|"
    r"editor|quit|exit|help|how|credits"
)
_NOT_PLAY = rf"{_UNSAFE}|paused?|menu|toggle|music|sound|mute|full ?screen|size|restart"
_MOVES = r"left|right|up|down|move|fire|shoot|jump|rotate|turn|drop|thrust|bomb|flap|attack"
_OVER = (
    r"game? ?over|(try|play) ?again|retry|restart|continue ?\?|(your|enter) (name|initials)|"
    r"you (died|lose|lost|are dead|crashed)|high ?scores|hall of fame|time.{0,3} ?up|final score"
)
_KEYS = {"return": "enter", "control": "ctrl", "esc": "escape"}
_KEYS |= {each: each for each in ("space", "enter", "ctrl", "shift", "tab")}
_VOCABULARY = (
    *("press", "start", "game", "over", "gameover", "play", "player", "enter", "space", "score"),
    *("pause", "paused", "again", "quit", "exit", "network", "online", "options", "delete"),
)
_READ_AS = {"a": "r4", "e": "f", "g": "c6", "i": "l1", "l": "i1", "m": "hnw", "n": "hm"}
_READ_AS |= {"o": "0d", "p": "f", "q": "o0", "r": "f", "s": "5", "t": "7", "v": "uy", "y": "v"}


def says_over(text: str) -> bool:
    return any(re.search(_OVER, each) for each in (_plain(text), _plain(text.replace(" ", ""))))


def says_paused(text: str) -> bool:
    return re.fullmatch(r"\W*(game ?)?paused?\W*", _plain(text)) is not None


class Words:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        clauses = [
            (clause, _has(f"{_ASKS}|{_LABELS[0]}", row))
            for row in (_plain(each.text) for each in rows(lines))
            for clause in re.split(r"[,;|]| {2,}", row)
        ]
        self.avoided = {key for each, _ in clauses if _has(_NOT_PLAY, each) for key in _keys(each)}
        """Keys that are said to pause, to quit, or to do something else that is not play."""
        safe = [(each, invites) for each, invites in clauses if not _has(_NOT_PLAY, each)]
        self.start_keys = _unique(key for each, invites in safe if invites for key in _keys(each))
        self.play_keys = _unique(
            key for each, _ in safe if _has(_MOVES, each) for key in _keys(each)
        )
        usable = [each for each in lines if not _has(_NOT_PLAY, _plain(each.text))]
        short = [each for each in usable if len(_plain(each.text).split()) <= 4]
        self.labels = [
            line for label in _LABELS for line in short if _has(label, _plain(line.text))
        ] + [line for line in short if re.fullmatch(rf"\W*({_GO_ON})[^\w:]*", _plain(line.text))]
        self.prompts = [
            each
            for each in usable
            if _has(f"{_ASKS}|press|to ({_LABELS[0]})", _plain(each.text))
            and not _has(_MOVES.replace("fire|", ""), _plain(each.text))
        ]
        self.text = "\n".join(_plain(each.text) for each in lines)

    @property
    def invitations(self) -> list[Box]:
        """Where it asks for a start."""
        return [each.box for each in [*self.prompts, *self.labels]]

    @property
    def is_over(self) -> bool:
        over = re.search(r"game?over", re.sub(r"\s", "", self.text))
        return bool(over or re.search(r"^\W*(game )?paused\W*$", self.text, re.M))

    @property
    def has_score(self) -> bool:
        return _has(r"score|lives|points", self.text)

    @property
    def has_danger(self) -> bool:
        return _has(_UNSAFE, self.text)

    @property
    def asks_danger(self) -> bool:
        """It may be a dialog whose default answer buys, deletes or quits."""
        return any("?" in line and _has(_UNSAFE, line) for line in self.text.splitlines())

    def follow(self) -> list[Steps]:
        """Return the ways to do what it says, the likeliest first."""
        clicked = [each for each in self.prompts if _has("click|tap", _plain(each.text))]
        clicked += [each for each in self.labels if each not in self.prompts][:3]
        places = [(x + width // 2, y + height // 2) for _, (x, y, width, height), _ in clicked]
        keys: list[Steps] = [(key,) for key in self.start_keys[:4]]
        return keys + [({"click": list(place)},) for place in dict.fromkeys(places)]


def _has(pattern: str, text: str) -> bool:
    return re.search(rf"\b({pattern})\b", text) is not None


def _plain(text: str) -> str:
    """Undo what game fonts do to a reader: letters set wide, and letters taken for others."""
    text = text.lower()
    if re.fullmatch(r"\W*(\w +){3,}\w\W*", text):
        text = text.replace(" ", "")
    return re.sub(r"\w{4,}", lambda word: _mended(word[0]), text)


def _mended(word: str) -> str:
    for meant in (each for each in _VOCABULARY if len(each) == len(word)):
        if all(a == b or a in _READ_AS.get(b, "") for a, b in zip(word, meant, strict=True)):
            return meant
    return word


def rows(lines: Sequence[Line]) -> Iterator[Line]:
    """Join a line to one that follows it closely, as a key to what it does."""
    rest = sorted(lines, key=lambda line: line.box[0])
    while rest:
        row = rest.pop(0)
        for line in list(rest):
            (x, y, width, height), (left, top, wide, tall) = row.box, line.box
            if abs(top + tall / 2 - y - height / 2) < height / 2 and left - x - width < 3 * height:
                box = x, y, max(width, left + wide - x), height
                row = Line(f"{row.text} {line.text}", box, row.confidence)
                rest.remove(line)
        yield row


def _keys(clause: str) -> Iterator[str]:
    clause = re.sub(r"\ba (key|button|new|game)|\w's\b|enter (your|name)", "", clause)
    for word in re.findall(r"[a-z]+\d*|(?<=press )\d\b|\b\d(?=\W+(?:to|for|start))", clause):
        if re.fullmatch(r"\w|f[1-7]", word):
            yield word
        for name, key in _KEYS.items():
            if re.fullmatch(f"({_PROMPT}|l|left)?{name}(bar|key|to.*)?", word):
                yield key


def _unique(keys: Iterator[str]) -> list[str]:
    return [key for key in dict.fromkeys(keys) if key not in ("q", "escape")]
