"""Details that come from folders' names, for today's photos and for those that come later."""

from collections.abc import Mapping, Sequence

from promview.documents import folded
from promview.errors import PromviewError
from promview.survey.details.fields import (
    AREAS,
    Details,
    clean,
    field_name,
    from_folders,
    read_details,
    set_details,
)
from promview.survey.review.decisions import FolderRule, SetDetails
from promview.survey.survey import Survey


def folder_rule(survey: Survey) -> list[str]:
    """The field that each level of folders names, outermost first; none if there is no rule."""
    rules = list(survey.log.live(FolderRule))
    return rules[-1].decision.levels if rules else []


def use_folder_names(survey: Survey, levels: Sequence[str]) -> int:
    """Set the rule and apply it, as one step. Returns how many photos it names."""
    changes = from_folders(dict(survey.photos.columns("id", "path")), levels)
    with survey.step():
        if (named := [level and field_name(level) for level in levels]) != folder_rule(survey):
            survey.record(FolderRule(named))
        set_details(survey, changes)
    return sum(map(bool, changes.values()))


def follow_rule(survey: Survey, before: Mapping[str, str]) -> None:
    """Name the photos that are new, or have moved, since they had these paths (by id).

    A value that a person typed stays.
    """
    now = {
        key: path for key, path in survey.photos.columns("id", "path") if path != before.get(key)
    }
    if not now:
        return
    details = read_details(survey)
    levels = folder_rule(survey) or _evident_rule(details, before)
    for photo_id, path in now.items() if any(levels) else ():
        own, was = details.own.get(photo_id, {}), _named(before.get(photo_id, ""), levels)
        values = {
            field: text
            for field, text in _named(path, levels).items()
            if folded(own.get(field, "")) in {"", folded(was.get(field, ""))} - {folded(text)}
        }
        if values:
            survey.record(SetDetails(values), photo_id, undoable=False)


def _evident_rule(details: Details, paths: Mapping[str, str]) -> list[str]:
    """Where a field has been a folder's name for every photo so far, however it was filled in."""
    levels: list[str] = []
    for level in range(max((path.count("/") for path in paths.values()), default=0)):
        names = {
            key: path.split("/")[level] for key, path in paths.items() if path.count("/") > level
        }
        fitting = (
            field
            for field in details.fields
            if field not in levels
            and all(
                folded(details.own.get(key, {}).get(field, ""))
                == folded(_value(field, name) or "/")
                for key, name in names.items()
            )
        )
        levels.append(next(fitting, ""))
    return levels


def _named(path: str, levels: Sequence[str]) -> dict[str, str]:
    (names,) = from_folders({"": path}, levels).values()
    return {field: text for field, name in names.items() if (text := _value(field, name))}


def _value(field: str, name: str) -> str:
    """A date that reads two ways still tells one visit from another."""
    try:
        return clean(field, name)
    except PromviewError:
        return "" if field in AREAS else name
