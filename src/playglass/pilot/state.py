"""The arrays that the pilot's compiled code reads and writes.

Runs store those of Memory and Step as bytes, so a record may gain fields only at its end.
"""

from typing import NamedTuple

from playglass.compiled import Array, record

SETTINGS = record(
    step_s="f8",
    episode_s="f8",
    width="f8",
    height="f8",
    player="i4",  # an object class, or -1 to stand at the centre of the picture
    match_px="f8",
    smoothing_steps="i4",
    wraps="?",
    casts_rays="?",
    keeps_trail="?",
    ray_layers="u1",
    ray_step_px="f8",
    ray_length_px="f8",
    ray_left="f8",
    ray_top="f8",
    ray_right="f8",
    ray_bottom="f8",
    cell_px="f8",
)
GUN = record(
    target="i4",  # an object class, or -1 for no gunner
    shot="i4",
    ammo="i4",  # a reading, or -1
    fire="u8",
    shot_speed="f8",
    max_lead_s="f8",
    muzzle_px="f8",
    range_px="f8",
    blind_range_px="f8",
    return_s="f8",  # 0 if targets do not come back
)
ACTION = record(
    keys="u8",
    move_x="f8",
    move_y="f8",
    aim_x="f8",
    aim_y="f8",
    point_x="f8",  # NaN if it points nowhere
    point_y="f8",
    shift_x="f8",
    shift_y="f8",
    onto="i4",  # an object class, or -1
    rank="i4",
)
LIMIT = record(least="f8", most="f8", wraps_at="f8", steady_steps="i4")
"""How a reading can change in one step. wraps_at is 0 unless it starts again from nothing."""
RULE = record(
    kind="i4",
    subject="i4",  # the object class, reading or screen that it is about
    other="i4",  # a second object class
    size="i4",
    columns="i4",
    truncates="?",
    rises="?",
    of_terrain="?",
    turned="?",
    headings="?",
    weight="f8",
    scale="f8",
    left="f8",
    top="f8",
    right="f8",
    bottom="f8",
    speed="f8",
    angle="f8",
    horizon_s="f8",
    fade_x="f8",
    fade_y="f8",
    cell_x="f8",
    cell_y="f8",
    cap="f8",
)
"""One feature block, reward term or ending. Each kind uses the fields that it needs."""

SEAT = record(
    in_episode="?",
    waiting="?",  # for the outcome of its last action, behind a dialog
    found="?",
    time_s="f8",
    elapsed_s="f8",
    steps="i8",
    x="f8",
    y="f8",
    dx="f8",  # the player's motion, scaled to a step of the nominal length
    dy="f8",
    heading="f8",
    turn="f8",
    pan_x="f8",  # the camera's motion, likewise
    pan_y="f8",
    camera_x="f8",  # how far it has gone in this life
    camera_y="f8",
    pointer_x="f8",
    pointer_y="f8",
    has_pointed="?",
    positions="i8",  # how many have gone into the trail
    spread_before="f8",
    spread="f8",
    moving="?",
    chosen_clearance="f8",
    target="i4",  # the track that the gunner last fired at, or -1
    ambush="i4",  # or else, the awaited target
    aim_x="f8",
    aim_y="f8",
    flight_s="f8",
    own_return="f8",  # the sum of an emulated game's own rewards
)
TRACK = record(
    x="f8",
    y="f8",
    speed_x="f8",
    speed_y="f8",
    distance="f8",
    heading="f8",
    doomed_until_s="f8",
    age="i4",  # steps of steady motion behind the speed; 0 if it is unknown
    previous="i4",  # its slot in the last step, or -1
    home="i4",  # the PLACE at which it appeared
)
PLACE = record(x="f8", y="f8", visits="i4", turn="i4")
"""Where targets have appeared."""
AWAITED = record(
    x="f8",
    y="f8",
    speed_x="f8",
    speed_y="f8",
    due_s="f8",  # when it is at (x, y); -inf in an unused slot
    doomed_until_s="f8",
    unseen="i4",  # how often in a row it has been shot at without showing
)
"""A target that is not in sight."""
GAUGE = record(
    shown="f8",
    shown_steps="i4",
    doubted="f8",  # a value that could not follow from the last one
    doubted_steps="i4",
    blind_steps="i4",  # since it was last readable
    may_return="?",  # its last jump may yet prove a misread
    doubts="i4",  # how many values of this life were refused, and have not proved right since
    believed_s="f8",  # when the last value was believed
    first_doubted="f8",  # where the run of doubted values began
    before_jump="f8",  # the value before the last jump that was taken up
    jump_s="f8",
    gain_since="f8",  # what has been counted from that jump on
    loss_since="f8",
    first="f8",  # the first value of this life, or of the last until this one has its own
    last_life="f8",  # the last life's final value, while this life has shown no other
    blank_s="f8",  # how long its place was blank at the start of this life
    peak="f8",  # its greatest size in this life
)

NOT_ENDED, TIME_LIMIT, COPY_LOST = -1, -2, -3
"""Values of `Step.ending` other than the index of one of the profile's endings."""

GAIN, LOSS = range(2)
"""The columns of how far the readings moved in a step."""


class Tables(NamedTuple):
    """A profile as data, so that one compile serves every game."""

    settings: Array
    """SETTINGS [1]."""
    gun: Array
    """GUN [1]."""
    tracked: Array
    """int32 [T]: the object classes whose motion is needed."""
    actions: Array
    """ACTION [groups, most actions in a group]."""
    action_sizes: Array
    """int32 [groups]."""
    directions: Array
    """float64 [D, 2]: the unit vector of each way in which an action moves."""
    blocks: Array
    """RULE [B]."""
    terms: Array
    """RULE [T]."""
    endings: Array
    """RULE [E]."""
    implied: Array
    """float64 [screens, readings]: what a screen says that a reading is, or NaN."""
    limits: Array
    """LIMIT [readings]."""


class Memory(NamedTuple):
    """What the pilot remembers of each row."""

    seats: Array
    """SEAT [N]."""
    tracks: Array
    """TRACK [N, classes, slots], nearest to the player first."""
    track_counts: Array
    """int32 [N, classes]."""
    places: Array
    """PLACE [N, P]; none unless the gunner lies in wait."""
    awaited: Array
    """AWAITED [N, A], likewise."""
    trail: Array
    """float64 [N, history steps, 2]: a ring of the player's positions."""
    clearances: Array
    """float64 [N, D]."""
    actions: Array
    """int32 [N, groups]: the last action; the first of each group before any."""
    earlier_actions: Array
    """int32 [N, steps, groups]: those before it, the latest first."""
    readings: Array
    """float64 [N, readings]: the last that could be read and believed."""
    gauges: Array
    """GAUGE [N, readings]."""
    gains: Array
    """float64 [N, readings]: how far each has risen in this episode."""
    losses: Array
    """float64 [N, readings]: how far each has fallen."""
    totals: Array
    """float64 [N, terms]: this episode's reward."""
    holding_s: Array
    """float64 [N, endings]: how long an ending's condition has held."""


class Step(NamedTuple):
    """What each of N rows makes of one Scene. The pilot overwrites it at every step."""

    observation: Array
    """float32 [N, F], or records [N] of that `vector` and a uint8 `picture`."""
    reward: Array
    """float32 [N]."""
    terms: Array
    """float32 [N, terms]: the parts of the reward."""
    terminated: Array
    """bool [N]."""
    truncated: Array
    """bool [N]."""
    ending: Array
    """int32 [N]: why the episode ended at this step."""
    valid: Array
    """bool [N]: the last action was played and this is its outcome, so it is a transition."""
    live: Array
    """bool [N]: the row is in play, and the next action will count."""
