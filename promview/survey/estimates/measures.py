"""What is reported: each class, and groups, ratios, shares, values and species made of classes."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Protocol

import numpy as np

from promview.arrays import Bools, Floats
from promview.documents import folded, one_line
from promview.errors import PromviewError
from promview.survey.review.decisions import DefineMeasure
from promview.survey.review.decisions import MeasureKind as Kind
from promview.survey.survey import Survey
from promview.wording import listed

MOST_MEASURES, LONGEST_NAME, LARGEST_VALUE = 100, 80, 1e12
ALL_CLASSES = "all classes"  # the id of the group that every survey starts with
CLASSES_PRESENT = "Classes present"  # for species, where the classes may not be species
_YOUNG = ("pup", "calf", "chick", "cub", "lamb", "fawn", "juvenile")
_PARENTS = ("cow", "ewe", "doe", "hind", "female", "adult")
_NO_SPECIES = re.compile(r"(other|unknown|unidentified)\b")


class Class(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def scientific_name(self) -> str: ...


@dataclass(frozen=True)
class Measure:
    """A definition, for the classes that the survey has now."""

    id: str
    kind: Kind
    name: str
    unit: str
    weights: Mapping[str, float]  # by class id: what one object adds
    per: tuple[str, ...]  # the class ids that a ratio or a share is divided by
    meaning: str  # in words; empty for a class


class Measures:
    """The classes first, then what the surveyor defined, then what every survey starts with."""

    def __init__(self, classes: Sequence[Class], log: Iterable[DefineMeasure] | None) -> None:
        """Without the log, there are only the classes."""
        self.classes = classes
        logged = {each.id: each for each in log or ()}
        usual = {} if log is None else {d.id: d for d in _usual(classes) if d.id not in logged}
        self.definitions = {key: d for key, d in (logged | usual).items() if not d.removed}
        self.all = [Measure(c.id, Kind.CLASS, c.name, "", {c.id: 1}, (), "") for c in classes]
        taken = {folded(each.name) for each in classes}
        for made in filter(None, map(self.resolved, self.definitions.values())):
            names = (f"{made.name} ({n})" if n > 1 else made.name for n in count(1))
            taken.add(folded(name := next(n for n in names if folded(n) not in taken)))
            self.all.append(replace(made, name=name))

        def table(cells: Iterable[Iterable[float]]) -> Floats:
            return np.array([[*row] for row in cells], float).reshape(len(classes), len(self.all))

        # Each is [C, M].
        self.weights = table((m.weights.get(c.id, 0) for m in self.all) for c in classes)
        self.per = table((c.id in m.per for m in self.all) for c in classes)
        self.uses = table((c.id in (*m.weights, *m.per) for m in self.all) for c in classes)
        self.unit = self.weights.max(axis=0, initial=0)  # [M] the most that one object adds

    def of_kind(self, *kinds: Kind) -> Bools:
        return np.array([each.kind in kinds for each in self.all], bool)

    def values(self, counts: Floats) -> Floats:
        """[N, M] from counts [N, C]; of a ratio or a share, what is divided."""
        values = counts @ self.weights
        species = [_species(each) for each in self.classes]
        same = np.array(species)[:, None] == np.array(list(dict.fromkeys(species)))
        for at in np.flatnonzero(self.of_kind(Kind.SPECIES)):
            values[:, at] = (counts * self.weights[:, at] @ same > 0).sum(axis=1)
        return values

    def resolved(self, defined: DefineMeasure) -> Measure | None:
        """None where the classes that it needs are no longer counted."""
        names, kind = {each.id: each.name for each in self.classes}, defined.kind
        given = dict(
            zip(defined.classes, defined.weights or [1.0] * len(defined.classes), strict=True)
        )
        weights = {key: given[key] for key in names if key in given}
        per = tuple(key for key in names if key in defined.per)
        if not weights or (kind in (Kind.RATIO, Kind.SHARE) and not per):
            return None
        top, bottom = _in_words(weights, names), _in_words(per, names)
        match kind:
            case Kind.RATIO:
                name = meaning = f"{top} per {bottom}"
            case Kind.SHARE:
                name, meaning = f"Share of {top}", f"{top} as a share of {bottom}"
            case Kind.VALUE:
                terms = (f"{weight:.10g} × {names[key]}" for key, weight in weights.items())
                name, meaning = "Value", " + ".join(terms)
            case Kind.SPECIES:
                counted = [each for each in self.classes if each.id in weights]
                named = 2 * sum(bool(each.scientific_name) for each in counted) > len(counted)
                name = "Species" if named else CLASSES_PRESENT
                meaning = f"the species present among {top}"
            case _:
                name, meaning = top.replace("all classes", "All classes"), top
        return Measure(defined.id, kind, defined.title or name, defined.unit, weights, per, meaning)


def measures(survey: Survey) -> Measures:
    return Measures(survey.classes, [entry.decision for entry in survey.log.live(DefineMeasure)])


def define_measure(survey: Survey, defined: DefineMeasure) -> None:
    """Add a measure, or change the one with this id. It is one step to undo."""
    title, unit, known = one_line(defined.title), one_line(defined.unit), measures(survey)
    top, bottom, kind = set(defined.classes), set(defined.per), defined.kind
    others = [each for each in known.all if each.kind == Kind.CLASS or each.id != defined.id]
    problems = {
        "Choose at least one class.": not top,
        "Choose the classes to divide by.": kind in (Kind.RATIO, Kind.SHARE) and not bottom,
        "A class cannot be on both sides of a ratio. Make it a share instead.": kind == Kind.RATIO
        and top & bottom,
        "The whole must hold the classes of its share, and at least one more.": kind == Kind.SHARE
        and not top < bottom,
        f"A value must be from 0 to {LARGEST_VALUE:,.0f}.": not all(
            math.isfinite(weight) and 0 <= weight <= LARGEST_VALUE for weight in defined.weights
        ),
        f"A name or a unit can have up to {LONGEST_NAME} letters.": max(len(title), len(unit))
        > LONGEST_NAME,
        f"The name “{title}” is taken.": folded(title) in (folded(each.name) for each in others),
        f"A survey can have up to {MOST_MEASURES} of these.": defined.id not in known.definitions
        and len(known.definitions) >= MOST_MEASURES,
    }
    for problem, found in problems.items():
        if found:
            raise PromviewError(problem)
    survey.record(
        DefineMeasure(defined.id, kind, title, defined.classes, defined.per, defined.weights, unit)
    )


def remove_measure(survey: Survey, defined: DefineMeasure) -> None:
    survey.record(DefineMeasure(defined.id, defined.kind, removed=True))


def value_of(typed: str) -> float:
    """A value per object as it is typed: 0.35, 0,35 or 1200."""
    text = typed.strip().replace(" ", "")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise PromviewError(
            f"The value “{typed}” could be read two ways. Write it without a comma."
        )
    if not re.fullmatch(r"[0-9]*[.,]?[0-9]+([eE][+-]?[0-9]{1,2})?", text):
        raise PromviewError(f"“{typed[:40]}” is not a number of 0 or more, such as 0.35.")
    return float(text.replace(",", "."))


def _in_words(ids: Collection[str], names: Mapping[str, str]) -> str:
    rest = [name for key, name in names.items() if key not in ids]
    if len(ids) > max(2 * len(rest), 1 + bool(rest) * 2):
        return f"all classes but {listed(rest)}" if rest else "all classes"
    return " + ".join(names[key] for key in ids)


def _species(each: Class) -> str:
    return folded(each.scientific_name or each.name)


def _usual(classes: Sequence[Class]) -> list[DefineMeasure]:
    """What the classes alone suggest."""
    ids = {folded(each.name).removesuffix("s"): each.id for each in classes}
    every = tuple(each.id for each in classes)
    usual = [DefineMeasure(ALL_CLASSES, Kind.GROUP, classes=every)] * (len(classes) > 1)
    young, parents = ([ids[name] for name in names if name in ids] for names in (_YOUNG, _PARENTS))
    if len(young) == 1 and parents:
        usual.append(DefineMeasure("young", Kind.RATIO, classes=(young[0],), per=(parents[0],)))
    named = [each for each in classes if not _NO_SPECIES.match(folded(each.name))]
    if len(set(map(_species, named))) > 1:
        usual.append(DefineMeasure("species", Kind.SPECIES, classes=tuple(c.id for c in named)))
    return usual
