"""Turn a number as a game writes it into its value, for titles and for digits on the screen."""

import re

import regex

_MINUS, _GROUPING = "-−–", "'’\u00a0\u202f\u2009"  # noqa: RUF001
_NUMBER = re.compile(
    rf"(?P<sign>[{_MINUS}+]?) ?(?P<clock>(?:[0-9]+:(?:[0-5][0-9]:)?(?=[0-5][0-9](?![0-9])))?)"
    rf"(?P<body>[0-9]*(?:[., {_GROUPING}][0-9]+)*)(?P<power>[eE][-+]?[0-9]{{1,2}})?"
)
_GROUPED = re.compile(r"[0-9]{1,3}(\D)(?:[0-9]{2,3}\1)*[0-9]{3}")  # also India's 1,23,456
# After a plain space, "100 HP" is another field, but "345 Lives 3" goes on with the number.
_MORE_GROUPS = re.compile(
    rf"(?:[.,{_GROUPING}][0-9]{{3}}(?![0-9])| [0-9]{{3}}(?![0-9/:%]| ?[^\W\d]+\b(?![ :=]*[0-9])))*"
)
_EARLIER_GROUPS = re.compile(rf"(?<![0-9.,])(?:[0-9]{{1,3}}[.,{_GROUPING}])+$")
_DECIMALS = re.compile(r"\.[0-9]{1,2}(?![0-9]|\.[0-9])")
_SECONDS = re.compile(r"(?::[0-5][0-9]){1,2}(?:\.[0-9]+)?(?![0-9])")
_TIME_BEFORE = re.compile(r"(?i)(?:time|timer|clock|left|elapsed)[ :=]*$")
_SIGN_BEFORE = re.compile(rf"(?<![{_MINUS}\w])[{_MINUS}]$")


class Unreadable(Exception):
    """A reading has no value in this frame. The message says why."""


class Notation:
    """How one reading is written. What it has shown so far settles whether 1.234 is a thousand."""

    def __init__(self, field: int | None, decimals: int | None) -> None:
        self._field, self._decimals = field, decimals
        self._decimal_marks: set[str] = set()
        self._was_whole = False

    def value(self, text: str) -> float:
        text = text.strip().strip("$€£¥%").strip()
        by_spaces = self._field and not re.search("[/|]", text)
        fields = text.split() if by_spaces else re.split("[/|]", text)
        if self._field is None and len(fields) > 1:
            raise Unreadable(f"{text!r} is {len(fields)} numbers. Say which, as in field = 1")
        if (self._field or 1) > len(fields):
            raise Unreadable(f"{text!r} has no field {self._field}")
        number = _NUMBER.fullmatch(fields[(self._field or 1) - 1].strip())
        if number is None or not number["body"]:
            raise Unreadable(f"{text!r} is not a number")
        if number["clock"]:
            parts = [*number["clock"].split(":")[:-1], number["body"].replace(",", ".")]
            if not re.fullmatch(r"[0-9]{2}(\.[0-9]+)?", parts[-1]):
                raise Unreadable(f"{text!r} is not a time")
            size = sum(float(part) * 60**i for i, part in enumerate(reversed(parts)))
        else:
            size = float(self._plain(number["body"]) + (number["power"] or ""))
        return -size if size and number["sign"] not in ("", "+") else size

    def _plain(self, body: str) -> str:
        """Return digits with marks among them as Python writes a number."""
        if body.isdigit():
            self._was_whole = True
            return body
        whole, mark, last = re.split(r"(\D)(?=[0-9]*$)", body)
        if not self._is_decimal_mark(whole, mark, last):
            whole, last = body, ""
        if whole and not (whole.isdigit() or _GROUPED.fullmatch(whole)):
            raise Unreadable(f"{body!r} is not one number. If it is several, set `field`")
        if last:
            self._decimal_marks.add(mark)
        return f"{re.sub('[^0-9]', '', whole)}.{last}"

    def _is_decimal_mark(self, whole: str, mark: str, last: str) -> bool:
        if mark not in ".," or self._decimals is not None:
            return mark in ".," and len(last) == self._decimals
        if len(last) != 3 or whole in ("", "0"):
            return True
        if not whole.isdigit():
            return mark not in whole
        if len(whole) > 3 or mark in self._decimal_marks:
            return True
        if mark == "," or self._was_whole or self._decimal_marks:
            return False
        raise Unreadable(f"{whole}.{last} may or may not have decimals. Set `decimals` to 3 or 0")


def whole_number_at(match: regex.Match[str]) -> str:
    r"""Return a pattern's group, with the sign and the marks that a bare `(\d+)` leaves out."""
    title, (start, stop), text = match.string, match.span(1), match[1]
    if not re.fullmatch(rf"[{_MINUS}+]?[0-9]+(\D[0-9]{{3}})*", text):
        return text
    if stop == match.end() and not re.search("[0-9]{4}", text):
        text += (_MORE_GROUPS.match(title, stop) or [""])[0]
    if stop == match.end() and (rest := _rest_of_number(title, start, start + len(text))):
        text += rest
    earlier = _EARLIER_GROUPS.search(title, 0, start)
    if earlier and re.match("[0-9]{3}(?![0-9])", text) and start == match.start():
        text, start = earlier[0] + text, earlier.start()
    spelled_out = re.search(rf"[{_MINUS}]\(", match.re.pattern)
    if text[0].isdigit() and not spelled_out and _SIGN_BEFORE.search(title, 0, start):
        text = f"-{text}"
    return text


def _rest_of_number(title: str, start: int, stop: int) -> str:
    """Only its label tells the time 3:12 from a match that stands at 3 to 12."""
    seconds = _TIME_BEFORE.search(title, 0, start) and _SECONDS.match(title, stop)
    return (seconds or _DECIMALS.match(title, stop) or [""])[0]
