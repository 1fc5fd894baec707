"""The grid's side for naming groups: their list, the name, and what can be done to one."""

from collections.abc import Callable

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from promview.arrays import Floats
from promview.geometry import around
from promview.survey.groups import species
from promview.survey.groups.groups import STRAYS, Group, Groups
from promview.survey.groups.sorting import Sorting
from promview.survey.learning import switch
from promview.survey.survey import Survey
from promview.ui.background.reader import SurveyReader
from promview.ui.background.tasks import timer
from promview.ui.canvas.pictures import pictures
from promview.ui.pages.grid.group_list import GroupList, GroupRow
from promview.ui.pages.grid.sheet import picture
from promview.ui.survey_photos import PhotoFiles
from promview.ui.widgets import button, column, label, row
from promview.ui.widgets.action_buttons import ActionButton, Actions
from promview.wording import counted

POLL_MS = 150
_PICTURE_WIDTH = 1.8  # typical objects


class Naming(QWidget):
    changed = Signal()  # the groups, or the page of the one in hand
    turned = Signal()  # another page is in hand
    said = Signal(str)

    def __init__(
        self,
        survey: Survey,
        files: PhotoFiles,
        actions: Actions,
        new_reader: Callable[[QWidget], SurveyReader],
        to_describe: dict[str, Floats],
    ) -> None:
        super().__init__()
        self._survey, self._files, self._to_describe = survey, files, to_describe
        self._reader = new_reader(self)
        self.sorting: Sorting | None = None
        self._offered: object = None  # the group that the name field was last filled for
        self._timer = timer(self, POLL_MS, self._poll)
        self._pictures_timer = timer(self, 30, self._show_list)
        self.list, self.name = GroupList(), QLineEdit(maxLength=species.LONGEST_NAME)
        self.name.setAccessibleName("Name of this group")
        self.name.setPlaceholderText("Its name (Enter to type)")
        self._names = QStringListModel(self)
        completer = QCompleter(self._names, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.name.setCompleter(completer)
        self._about = label(role="small", wrap=True)
        changes = (
            ActionButton(actions["grid.split"], "Split"),
            ActionButton(actions["grid.join"], "Join"),
        )
        parts = (
            self.name,
            ActionButton(actions["grid.confirm"], "Name the group", primary=True),
            self._about,
            ActionButton(actions["grid.take_out"], "Take out a stray"),
            row(*changes),
            self.list,
            button("Paste a species list…", actions["grid.paste_species"].trigger, "link"),
        )
        self.setLayout(column(*parts, gap=6, margin=10))
        self.list.chosen.connect(self._show_group)
        pictures().loaded.connect(self._picture_loaded)

    @property
    def groups(self) -> Groups | None:
        return self.sorting.groups if self.sorting else None

    def sort(self, class_id: str) -> None:
        """Begin on this class, unless its groups are here and still hold."""
        if self.sorting is None or self.sorting.class_id != class_id or self.sorting.is_outdated:
            self.stop()
            self.sorting = Sorting(self._survey, class_id, self._reader.read, self._to_describe)
            self.sorting.updated.connect(self.changed.emit)
            self._timer.start(0)

    def stop(self) -> None:
        self.sorting = self._offered = None
        self._to_describe.clear()
        self._reader.stop()
        self._timer.stop()

    def note(self, photos: set[str]) -> None:
        if self.sorting:
            self.sorting.note(photos)
            if not self._timer.isActive():
                self._timer.start(POLL_MS)

    def refresh(self) -> None:
        group = self.groups.in_hand if self.groups else None
        self.setEnabled(group is not None)
        self._show_list()
        self._about.setText(self._advice(group) if group else "")
        # A name that has been begun stays, whatever learning makes of the group meanwhile.
        offered = group and (group.key, group.name or group.guess)
        if offered != self._offered and not self.name.isModified():
            self._offered = offered
            names = self._survey.class_table.names()
            self.name.setText(names.get(offered[1] or "", "") if offered else "")
            self.name.selectAll()
            self.offer_names()

    def offer_names(self) -> None:
        self._names.setStringList(species.completions(self._survey))

    def give_name(self, seen: list[int]) -> None:
        """To the crops at these places of the page."""
        if not self.name.text().strip():
            self.name.setFocus()
        elif self.groups:
            named, typed = self.groups.name(self.name.text(), seen), self.name.text().strip()
            rest = "Their look-alikes follow" if switch.is_on(self._survey) else "Learning is off"
            self.said.emit(f"Named {counted(named, 'crop')} {typed}. {rest}.")
            self.turn()

    def step(self, by: str) -> None:
        if self.groups and (group := self.groups.in_hand):
            every = self.groups.all
            self._show_group(every[(every.index(group) + int(by)) % len(every)].key)

    def turn(self) -> None:
        """Another page has come into hand."""
        self._offered = None
        self.name.setModified(False)
        self.turned.emit()

    def _show_group(self, key: int) -> None:
        if self.groups:
            self.groups.show(key)
            self.turn()

    def _poll(self) -> None:
        if self.sorting and self.sorting.busy:
            self._timer.start(POLL_MS)
            self.sorting.poll()
            if self.groups is None:
                self.changed.emit()

    def _advice(self, group: Group) -> str:
        assert self.groups
        if group.key == STRAYS:
            return "Give each its class’s key, or split them into groups."
        if len(group.behind):
            return f"{len(group.behind):,} have not followed its name. Name them, or take them out."
        if all(each.name for each in self.groups.all if each.key != STRAYS):
            return "Every group has a name."
        return "The least typical come last. Take out any stray before you name the group."

    def _picture_loaded(self) -> None:
        if self.isVisible():
            self._pictures_timer.start()

    def _show_list(self) -> None:
        groups, names, rows = self.groups, self._survey.class_table.names(), []
        for group in groups.all if groups else ():
            assert groups
            crop = groups.typical(group)
            file = self._files.get(crop.photo)
            box = around((crop.dot.x, crop.dot.y) * 2, crop.object_size * _PICTURE_WIDTH)
            unnamed = f"{names[group.guess]}?" if group.guess else "No name yet"
            title = "Strays" if group.key == STRAYS else names.get(group.name or "", unnamed)
            behind = f", {len(group.behind):,} to name" * bool(group.name and len(group.behind))
            text = f"{title}\n{counted(len(group.members), 'dot')}{behind}"
            rows.append(GroupRow(group.key, text, picture(file, box) if file else None))
        self.list.show_rows(rows, groups.key if groups else STRAYS)
