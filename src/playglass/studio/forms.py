"""What each form of the page adds to the profile."""

import re
from typing import Any, Literal

from pydantic import Field

from playglass.compiled import Array
from playglass.errors import PlayglassError
from playglass.profile.fields import Key, Name, Region, Section, Share
from playglass.profile.schema import Profile
from playglass.studio.draft import Edit
from playglass.vision import proposals
from playglass.vision.frames import as_png, cut

_MOVES = {
    **dict.fromkeys(("left", "a"), (-1, 0)),
    **dict.fromkeys(("right", "d"), (1, 0)),
    **dict.fromkeys(("up", "w"), (0, -1)),
    **dict.fromkeys(("down", "s"), (0, 1)),
}
_ENDING_BOUNDS: dict[str, dict[str, float]] = {
    "missing": {"for_s": 0.5},
    "still": {"for_s": 1},
    "reading": {"at_most": 0},
}
_SHIFTS = {"left": (-30, 0), "right": (30, 0), "up": (0, -30), "down": (0, 30)}


class Form(Section, frozen=True):
    shot: int | None = None
    """The frame that was showing."""
    box: tuple[Share, Share, Share, Share] | None = None
    """Where the user dragged, from corner to corner, as shares of the picture's sides."""

    def apply(self, edit: Edit, profile: Profile, frames: list[Array]) -> str:
        """Make the change, and return what to tell the user.

        The frames are in the profile's pixels: the one that was showing, and then a few others.
        """
        raise NotImplementedError

    def region(self, profile: Profile, wanted: str) -> Region:
        if self.box is not None:
            width, height = profile.game.size
            left, right = sorted(round(share * width) for share in self.box[::2])
            top, bottom = sorted(round(share * height) for share in self.box[1::2])
            if min(right - left, bottom - top) >= 3:
                return left, top, right - left, bottom - top
        raise PlayglassError(f"Pause, and drag a box round {wanted} first.")


class ObjectForm(Form, frozen=True):
    name: Name | None = None
    player: bool = False

    def apply(self, edit: Edit, profile: Profile, frames: list[Array]) -> str:
        if self.box is None:
            raise PlayglassError("Pause, and click on an object first.")
        name = self.name or next(
            f"thing{n}" for n in range(1, 999) if f"thing{n}" not in profile.objects
        )
        x, y = (
            min(side - 1, int(at * side))
            for at, side in zip(self.box[2:], profile.game.size, strict=True)
        )
        colour, entry = proposals.propose_object(frames[0], x, y, frames[1:], self.player)
        old = profile.objects.get(name)
        if old is not None and old.colour is not None:  # another look of the same thing
            edit.set(
                f"colours.{old.colour}", list(dict.fromkeys([*profile.colours[old.colour], colour]))
            )
            both = min(old.area[0], entry["area"][0]), max(old.area[1], entry["area"][1])
            edit.set(f"objects.{name}.area", [int(each) for each in both])
            return f"{name} now also takes {colour}."
        key = _add_colour(edit, profile, name, colour)
        edit.set(f"objects.{name}", {"colour": key, **entry, "max_count": 1 if self.player else 16})
        if profile.found_block and not profile.objects:  # written features take its place
            edit.set("features.last_action", {})
        if self.player:
            edit.set("tracking.player", name)
            edit.set("features.position", {})
        else:
            edit.set(f"features.{name}", {"kind": "nearest", "object": name, "slots": 3})
        return (
            f"{name} is {colour}, with an area of {entry['area'][0]} to {entry['area'][1]} pixels."
        )


class NumberForm(Form, frozen=True):
    name: Name
    kind: Literal["digits", "bar", "icons"]
    value: str | None = Field(default=None, pattern=r"^[0-9]{1,15}$")

    def apply(self, edit: Edit, profile: Profile, frames: list[Array]) -> str:
        if self.kind == "digits":
            return self._teach_digits(edit, profile, frames)
        x, y, _, height = region = self.region(
            profile, "the bar" if self.kind == "bar" else "one icon"
        )
        crop = cut(frames[0], region, profile.game.size)
        if self.kind == "icons":
            icon, top = f"{self.name}_icon", max(0, y - 2)
            row = [0, top, profile.game.size[0], min(height + 4, profile.game.size[1] - top)]
            sprite = {"image": edit.add_picture(edit.pictures, icon, as_png(crop))}
            edit.set(f"objects.{icon}", {"sprite": sprite, "region": row, "max_count": 32})
            edit.set(f"readings.{self.name}", {"count": icon})
            return f"{self.name} counts such icons along that row."
        filled, empty, (left, top, *size), fills = proposals.propose_bar(crop)
        bar: dict[str, Any] = {"colour": _add_colour(edit, profile, self.name, filled)}
        bar |= {"empty": _add_colour(edit, profile, f"no_{self.name}", empty)} if empty else {}
        bar |= {
            "region": [x + left, y + top, *size],
            "fills": fills,
            "full": int(self.value or 100),
        }
        edit.set(f"readings.{self.name}", {"bar": bar})
        return f"{self.name} is a bar that holds {bar['full']} when full."

    def _teach_digits(self, edit: Edit, profile: Profile, frames: list[Array]) -> str:
        if self.value is None or not frames:
            raise PlayglassError(
                "Pause, and type the number as it is shown, with any zeros in front."
            )
        old = profile.readings[self.name].digits if self.name in profile.readings else None
        region = old.region if old and self.box is None else self.region(profile, "the number")
        crop, folder = (
            cut(frames[0], region, profile.game.size),
            (old and old.samples) or f"{edit.pictures}/{self.name}",
        )
        if old is None:
            ink = _add_colour(
                edit, profile, self.name, proposals.propose_ink(crop, len(self.value))
            )
            edit.set(
                f"readings.{self.name}",
                {"digits": {"colour": ink, "region": region, "samples": folder}},
            )
        else:
            if old.samples is None:
                edit.set(f"readings.{self.name}.digits.samples", folder)
            if region != old.region:
                edit.set(f"readings.{self.name}.digits.region", region)
        edit.add_picture(folder, self.value, as_png(crop))
        return f"Learned {self.value}."


class ScreenForm(Form, frozen=True):
    name: Name

    def apply(self, edit: Edit, profile: Profile, frames: list[Array]) -> str:
        region = self.region(profile, "a part that only this screen shows")
        image = edit.add_picture(
            edit.pictures, self.name, as_png(cut(frames[0], region, profile.game.size))
        )
        edit.set(f"screens.{self.name}.picture", [{"image": image, "region": region}])
        return f"{self.name} is a screen. Now record how to leave it."


class Chord(Section, frozen=True):
    keys: tuple[Key, ...]


class ActionsForm(Form, frozen=True):
    name: Name
    kind: Literal["held", "tapped", "shift", "onto"]
    keys: str = ""
    subject: str | None = None

    def apply(self, edit: Edit, profile: Profile, frames: list[Array]) -> str:
        actions: dict[str, Any] = {"idle": []}
        if self.kind == "shift":
            actions |= {way: {"shift": shift} for way, shift in _SHIFTS.items()}
        elif self.kind == "onto":
            actions["click"] = {"onto": _needed(self.subject, "an object"), "keys": ["mouse_left"]}
        else:
            words = re.findall(r"[^\s,]+", _needed(self.keys, "keys, such as left right,"))
            actions |= {
                "+".join(keys): keys
                for word in words
                for keys in [Chord(keys=tuple(word.split("+"))).keys]
            }
        edit.remove(f"actions.{self.name}")
        for name, action in actions.items():
            edit.set(f"actions.{self.name}.{name}", action)
        keys = [
            k for a in actions.values() for k in (a.get("keys", ()) if isinstance(a, dict) else a)
        ]
        if self.kind in ("tapped", "onto"):
            edit.set("controls.tapped", list(dict.fromkeys([*profile.controls.tapped, *keys])))
        if moves := {key: _MOVES[key] for key in keys if key in _MOVES}:
            edit.set("controls.moves", moves | profile.controls.moves)
        if list(profile.actions.get("none", ())) == ["idle"] and self.name != "none":
            edit.remove("actions.none")
        return f"{self.name} chooses among {', '.join(actions)}."


class RewardForm(Form, frozen=True):
    kind: Literal["gain", "loss", "death", "living"]
    subject: str | None = None
    weight: float
    most: int = Field(default=100, ge=1)

    def apply(self, edit: Edit, profile: Profile, frames: list[Array]) -> str:
        if self.kind in ("death", "living"):
            edit.set(f"reward.{self.kind}", {"weight": self.weight})
            return f"{self.kind} pays {self.weight:g}."
        name = _needed(self.subject, "a number")
        term = {"kind": self.kind, "reading": name}
        edit.set(f"reward.{name}_{self.kind}", term | {"weight": self.weight})
        if name in profile.readings and (
            self.kind == "loss" or profile.readings[name].change is None
        ):
            edit.set(
                f"readings.{name}.change", [0 if self.kind == "gain" else -self.most, self.most]
            )
        edit.set(f"metrics.{name if self.kind == 'gain' else f'{name}_lost'}", term)
        return f"Each point of {self.kind} in {name} pays {self.weight:g}."


class EndingForm(Form, frozen=True):
    kind: Literal["screen", "missing", "reading", "still", "exit"]
    subject: str | None = None

    def apply(self, edit: Edit, profile: Profile, frames: list[Array]) -> str:
        key = {"screen": "screen", "missing": "object", "reading": "reading"}.get(self.kind)
        entry: dict[str, Any] = {"kind": self.kind} | (
            {key: _needed(self.subject, f"the {key}")} if key else {}
        )
        entry |= _ENDING_BOUNDS.get(self.kind, {})
        name = {
            "missing": f"no_{self.subject}",
            "reading": f"no_{self.subject}",
            "screen": self.subject,
        }.get(self.kind, self.kind)
        edit.set(f"endings.{name}", entry)
        return f"A life now ends by {name}."


class RemoveForm(Form, frozen=True):
    section: Literal["objects", "readings", "screens", "actions", "reward", "endings"]
    name: Name

    def apply(self, edit: Edit, profile: Profile, frames: list[Array]) -> str:
        """What the studio adds along with an entry goes with it."""
        keys = [f"{self.section}.{self.name}"]
        if self.section == "objects":
            keys += [
                f"features.{n}"
                for n, b in profile.features.items()
                if getattr(b, "object", "") == self.name
            ]
            keys += ["tracking.player"] * (profile.tracking.player == self.name)
        if self.section == "readings":
            keys += [
                f"metrics.{n}"
                for n, m in profile.metrics.items()
                if getattr(m, "reading", "") == self.name
            ]
        if self.section == "actions" and len(profile.actions) == 1:
            edit.set("actions.none.idle", [])
        for key in keys:
            if not edit.remove(key):
                edit.set(key, False)  # it is inherited
        return f"Removed {self.name}."


FORMS: dict[str, type[Form]] = {
    **{"object": ObjectForm, "number": NumberForm, "screen": ScreenForm, "actions": ActionsForm},
    **{"reward": RewardForm, "ending": EndingForm, "remove": RemoveForm},
}


def _needed(value: str | None, what: str) -> str:
    if not value:
        raise PlayglassError(f"Give {what} first.")
    return value


def _add_colour(edit: Edit, profile: Profile, name: str, rule: str) -> str:
    """Never in place of one that is there, which other entries may use."""
    name = name.lower()
    taken = profile.colours.get(name, (rule,)) != (rule,)
    key = (
        next(f"{name}{n}" for n in range(2, 99) if f"{name}{n}" not in profile.colours)
        if taken
        else name
    )
    edit.set(f"colours.{key}", rule)
    return key
