"""Every threshold of the reader. Lengths are in digit heights unless they say otherwise."""

# Find
CORE = 0.3
"""A cell of the finder's map is part of a line above this probability."""
WRITING = 0.5
"""A line is read if its surest cell is above this."""
SMALL_PIXELS = 9
"""On the finder's canvas. Smaller writing is looked at again, enlarged."""
JOIN_GAP = 1.3
JOIN_OFFSET = 0.45
JOIN_HEIGHT_RATIO = 1.5
"""Two pieces are one line within all three of these."""

# Recognise
PLACED_WELL = 0.2
"""A line is cut again if its symbols show it to be further off than this, in place or in size."""
SETTLED = 0.9
"""A line is also cut again if its reading is less likely than this."""
SECOND_CUT = 0.87
"""That cut is for digits of this share of the height, so that it errs differently."""
TRACE = 0.1
"""The new cut takes in every symbol that is likelier than this."""

# Parse
SURE = 0.75
"""A symbol that is less likely is `?`. Guessing pays only if a wrong number costs under three withheld ones."""
POSSIBLE = 0.3
"""A symbol that is likelier than this to be there is not left out."""
WORD = 0.42
"""A run with this share of letters is a word."""
PROSE_LETTERS = 60
AMONG_WORDS = 0.9
"""Among so many letters, a number with less confidence than this is more likely to be one more word."""
WIDER_GAP = 0.7
"""A doubtful gap that is this much wider than the line's others is as likely a space as not."""
GAP_SAY = 5
"""What each further digit height adds to the log odds of that."""
SPACE = 0.6
"""A gap between digits is `?` unless it is this likely to be a space, or to be none."""
SPACE_BESIDE_SIGN = 0.95
DARKNESS = 20
"""A number with no pixel brighter than this grey level is not given."""
TURNED_REACH = 2.5
"""A number this near to turned writing is on the same card."""
LONE_ODDS = 25
FINDER_SAY = 0.55
"""A digit on its own has nothing else to vouch for it. It needs these odds: the recogniser's,
times the finder's to this power."""
LONE_WRITING = 0.7
"""Beside a number, a line with no digit is given as `?` if the finder is this sure of it."""
TILT_NOISE = 0.25
"""Radians that a lone digit may seem to lean on a level page. A longer line errs less."""
ROW_OFFSET = 0.75
"""Numbers whose middles are nearer than this, up or down, are on one line."""

# Limits, past which a reading says that it is incomplete
MOST_WRITING = 4000
"""The length of all lines together, with their margins: about 3,000 digits."""
LARGEST_VIEW = 1_500_000
"""Pixels that the finder looks at in one go."""
SMALLEST_PIXELS = 6
"""Of writing on the largest view that the image and the limit above allow."""
