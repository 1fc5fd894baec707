"""Every status in a survey. The values are what files hold; the window words its own labels."""

from enum import StrEnum


class PhotoStatus(StrEnum):
    UNCOUNTED = "uncounted"
    FAILED = "failed"
    UNREVIEWED = "unreviewed"
    PARTLY_REVIEWED = "partly reviewed"
    CONTESTED_REVIEWED = "contested reviewed"
    FULLY_REVIEWED = "fully reviewed"


class FileStatus(StrEnum):
    PRESENT = "present"
    MISSING = "missing"
    ALTERED = "altered"  # since its review
    REPLACED = "replaced"  # by a new photo with its path


class RegionStatus(StrEnum):
    OPEN = "open"
    SETTLED = "settled"
    UNSURE = "unsure"


class CheckStatus(StrEnum):
    OPEN = "open"
    DONE = "done"
    SKIPPED = "skipped"


class TotalBasis(StrEnum):
    NONE = ""
    SPOT_CHECKS = "spot checks"
    FULLY_REVIEWED = "fully reviewed"


class Quantity(StrEnum):
    TOTAL = "total"  # on the photographed ground
    PER_PLOT = "per plot"
    PER_M2 = "per m2"
    WHOLE_SITE = "whole site"
    CHANGE = "change"


class Covers(StrEnum):
    """What an interval allows for."""

    NOTHING = ""
    COUNTING = "counting error"
    PLOTS = "variation between plots"
    BOTH = "counting error and variation between plots"
