"""Where the keys are that a layout can move. A key's name is its place on a US keyboard."""

_ROWS = {
    0x02: "1 2 3 4 5 6 7 8 9 0 minus equal",
    0x10: "q w e r t y u i o p bracket_left bracket_right",
    0x1E: "a s d f g h j k l semicolon apostrophe grave",
    0x2B: "backslash z x c v b n m comma period slash",
}
CHARACTERS = {key: first + i for first, row in _ROWS.items() for i, key in enumerate(row.split())}
SCAN_CODES = CHARACTERS | {
    f"numpad_{key}": 0x47 + i
    for i, key in enumerate([*"789", "minus", *"456", "plus", *"1230", "period"])
}
