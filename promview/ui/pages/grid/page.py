"""Grid review: fix a class's odd crops and confirm the rest with one key, or name its groups."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QTabBar

from promview.geometry import Box, around
from promview.survey.groups.groups import Groups
from promview.survey.learning.descriptions import UNNAMED
from promview.survey.learning.hand import Hand
from promview.survey.review import grid
from promview.survey.review.decisions import Decision, Redo, Undo
from promview.survey.review.grid import PAGE_LENGTH, Crop
from promview.survey.store.log import Entry
from promview.survey.survey import Survey
from promview.ui.controller import Controller
from promview.ui.pages.grid.naming import Naming
from promview.ui.pages.grid.sheet import CropSheet, Tile, picture
from promview.ui.pages.page import Page
from promview.ui.widgets import ElidedLabel, column, escape_mnemonics, label, panel, row, swatch
from promview.ui.widgets.action_buttons import ActionButton
from promview.wording import counted

CROP_WIDTH = 3.2  # typical objects, until the surveyor zooms: a bull is three pups long
CROP_WIDTHS = "crop widths"  # the setting that keeps that zoom, by class id
MIN_SHARE_SHOWN = 0.05
NONE_LEFT = "There are none that you have not judged."


class GridPage(Page):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.class_id: str | None = None
        self.crops: list[Crop] = []
        self._reader = controller.reader(self)
        self._steps: dict[str, list[Crop]] = {}  # the page on which each step was taken
        self._edited = False
        self._grouped = {UNNAMED}  # the classes that are shown in groups
        self._places: list[int] = []  # of each tile's crop; one whose photo has gone has none
        # Crops that the review page asked for, in place of a class's: those still to be shown.
        self._asked: list[Crop] | None = None
        self.heading = ElidedLabel(role="heading")
        self.heading.setContentsMargins(6, 9, 0, 9)
        self._back = ActionButton(controller.actions["grid.go_back"], "Back")
        self.classes, self.sheet, self.hint = QTabBar(), CropSheet(), ElidedLabel(role="small")
        self.classes.setAccessibleName("Class")
        self.classes.setExpanding(False)
        self.classes.setProperty("dense", True)
        self._to_check = label("To check", "small")
        self.classes.setDrawBase(False)
        self.classes.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        actions = controller.actions
        self.naming = Naming(
            self.survey, controller.files, actions, controller.reader, controller.learning.wanted
        )
        self._side = panel("left", column(self.naming))
        self._side.setFixedWidth(244)
        self._switch = ActionButton(actions["grid.switch_groups"], "Sort into groups")
        self._confirm = ActionButton(actions["grid.confirm"], "Confirm the page", primary=True)
        buttons = (
            ActionButton(actions["grid.open_photo"], "Open in photo"),
            ActionButton(actions["grid.mark_unsure"], "Unsure"),
            ActionButton(actions["grid.remove"], "Remove"),
            self._confirm,
        )
        advice = ElidedLabel("Pick any odd one, and remove it or press its class’s key.", "muted")
        foot = row(column(advice, self.hint, gap=0), *buttons)
        foot.setStretch(0, 1)
        foot.setContentsMargins(12, 6, 12, 6)
        top = row(self._to_check, self.classes, self.heading, None, self._switch, self._back)
        top.setContentsMargins(12, 0, 8, 0)
        middle = row(self._side, self.sheet, gap=0)
        layout = column(top, middle, panel("foot", foot), gap=0)
        layout.setStretchFactor(middle, 1)
        self.setLayout(layout)
        self.main_control = self.sheet
        self.classes.currentChanged.connect(self._class_chosen)
        self.sheet.opened.connect(self.open_photo)
        self.naming.changed.connect(self._groups_changed)
        self.naming.turned.connect(self._group_turned)
        self.naming.said.connect(controller.say)
        controller.changed.connect(self.naming.note)
        controller.groups_wanted.connect(self._show_groups_of)
        controller.crops_wanted.connect(self._show_asked)
        controller.history_moved.connect(self._history_moved)

    @property
    def has_crops(self) -> bool:
        return bool(self.crops)

    @property
    def is_grouped(self) -> bool:
        return self._asked is None and self.class_id in self._grouped

    @property
    def groups(self) -> Groups | None:
        return self.naming.groups if self.is_grouped else None

    @property
    def has_groups(self) -> bool:
        return bool(self.groups and self.crops)

    def refresh(self) -> None:
        survey, classes = self.survey, self.survey.classes
        for part in self._to_check, self.classes:
            part.setVisible(self._asked is None)
        for each_part in self.heading, self._back:
            each_part.setVisible(self._asked is not None)
        self.hint.setText(", ".join(f"{each.key} {each.name}" for each in classes if each.key))
        if self._asked is not None:
            self._show_tiles("" if self._reader.busy else NONE_LEFT)
            return
        waiting, ids = grid.waiting(survey), [each.id for each in classes]
        if self.class_id not in ids:
            self.class_id = next((each for each in ids if each in waiting), next(iter(ids), None))
        self.classes.blockSignals(True)
        while self.classes.count() > len(classes):
            self.classes.removeTab(0)
        for position, each in enumerate(classes):
            if position == self.classes.count():
                self.classes.addTab("")
            self.classes.setTabText(
                position, escape_mnemonics(f"{each.name}  {waiting.get(each.id, 0):,}")
            )
            self.classes.setTabIcon(position, swatch(each.colour))
        self.classes.setCurrentIndex(ids.index(self.class_id) if self.class_id else -1)
        self.classes.blockSignals(False)
        if self.class_id and self.is_grouped:
            self._refresh_groups(self.class_id)
            return
        if not all(grid.is_current(survey, crop) for crop in self.crops):
            self.crops = []
        if not self.crops and self.class_id in waiting and not self._reader.busy:
            self._turn_page()
        done = "Every dot of this class has been judged." if classes else "Nothing is counted yet."
        self._show_tiles("" if self.class_id in waiting else done)

    def _refresh_groups(self, class_id: str) -> None:
        sorting = self.naming.sorting
        if not (sorting and sorting.class_id == class_id and self.controller.counting.is_running()):
            self.naming.sort(class_id)
        assert self.naming.sorting
        self.crops = self.groups.crops if self.groups else []
        self.naming.refresh()
        self._show_tiles("There are none." if self.groups else self.naming.sorting.progress)

    def _show_tiles(self, if_none: str) -> None:
        tiles = {place: self._tile(crop) for place, crop in enumerate(self.crops)}
        if groups := self.groups:
            names = self.survey.class_table.names()
            for place, tile in tiles.items():
                if tile and groups.is_taken_out(place):
                    tiles[place] = replace(tile, changed=True, caption="taken out")
                elif tile and not tile.changed:
                    dot = self.crops[place].dot
                    name = names[dot.class_id] + "?" * (not dot.checked)
                    tiles[place] = replace(tile, caption=name * (dot.class_id != self.class_id))
        self._places = [place for place, tile in tiles.items() if tile]
        self.sheet.show_tiles([*filter(None, tiles.values())], "" if self._places else if_none)
        self._side.setVisible(self.is_grouped)
        self._confirm.setVisible(not self.is_grouped)
        self._switch.setVisible(self._asked is None and self.class_id is not None)
        self._switch.setText("Show the doubtful first" if self.is_grouped else "Sort into groups")

    def hand(self) -> Hand:
        return Hand.of_crops([*self.crops, *(self._asked or ())])

    def go_back(self) -> None:
        if self.naming.name.hasFocus():
            self.sheet.setFocus()
        else:
            self.controller.show_page("review")

    def switch_groups(self) -> None:
        if self.class_id:
            self._grouped ^= {self.class_id}
            self._show_class(self.class_id)

    def take_out(self) -> None:
        if self.groups:
            self.groups.take_out(self._picked)
            self.refresh()

    def split(self) -> None:
        if self.groups:
            self.groups.split(self._picked if len(self._picked) > 1 else ())
            self.naming.turn()

    def join(self) -> None:
        if self.groups:
            self.groups.join(self.naming.list.picked)
            self.naming.turn()

    def step_group(self, by: str) -> None:
        self.naming.step(by)

    def paste_species(self) -> None:
        from promview.ui.dialogs.species_list import SpeciesListDialog

        dialog = SpeciesListDialog(self, self.survey)
        dialog.accepted.connect(self.naming.offer_names)
        self.controller.open_dialog(dialog)

    def hideEvent(self, event: QHideEvent) -> None:
        if self._asked is not None and not event.spontaneous():
            self._asked, self.crops = None, []

    def stop(self) -> None:
        self._reader.stop()
        self.naming.stop()

    def showEvent(self, event: QShowEvent) -> None:
        """Review elsewhere may have settled these crops, but a page that was begun is kept."""
        survey = self.survey
        if not self._edited and any(grid.standing(survey, c) != c.dot for c in self.crops):
            self.crops = []

    def pick_class(self, position: int) -> None:
        self._judge(self.survey.classes[position].id)

    def remove(self) -> None:
        self._judge(None)

    def mark_unsure(self) -> None:
        with self.survey.step() as step:
            grid.mark_unsure(self.survey, self._selected())
        self._edit_made(step)

    def confirm(self) -> None:
        """Only what was in sight is confirmed."""
        tiles = self.sheet.tiles
        if any(tile.picture() is None and not tile.failure for tile in tiles):
            self.controller.say("The crops are still loading.")
            return
        places = [place for place, t in zip(self._places, tiles, strict=True) if not t.failure]
        if not places:
            self.controller.say((tiles[0].failure or "") if tiles else "Their photos are missing.")
            return
        if self.is_grouped:
            self.naming.give_name(places)
            return
        seen = [self.crops[place] for place in places]
        with self.survey.step() as step:
            grid.confirm(self.survey, seen)
        self._steps[step], self.crops = self.crops, []
        self.controller.say(f"Confirmed a page of {counted(len(seen), 'crop')}.")
        if self._asked is None:
            self._turn_page()
            self.refresh()
        elif self._asked:
            self._asked_arrived(self._asked)
        else:
            self.go_back()

    def open_photo(self) -> None:
        self._edited = True
        if self._places:
            crop = self.crops[self._places[self.sheet.at]]
            self.controller.show_place(crop.photo, _box(crop, 2 * self._crop_width))

    def step_class(self, by: str) -> None:
        self.classes.setCurrentIndex(
            (self.classes.currentIndex() + int(by)) % max(self.classes.count(), 1)
        )

    def zoom(self, steps: str) -> None:
        widths = self.survey.setting(CROP_WIDTHS, {})
        widths[self.class_id] = min(max(self._crop_width / 1.25 ** int(steps), 1), 10)
        self.survey.set_setting(CROP_WIDTHS, widths)
        self.refresh()

    @property
    def _crop_width(self) -> float:
        return float(self.survey.setting(CROP_WIDTHS, {}).get(self.class_id, CROP_WIDTH))

    @property
    def _picked(self) -> list[int]:
        return [self._places[tile] for tile in self.sheet.selected]

    def _selected(self) -> list[Crop]:
        return [self.crops[place] for place in self._picked]

    def _judge(self, class_id: str | None) -> None:
        if self.crops:
            with self.survey.step() as step:
                grid.judge(self.survey, self._selected(), class_id)
            self._edit_made(step)

    def _edit_made(self, step: str) -> None:
        if self.groups:
            self.groups.catch_up(self._selected())
        else:
            self._steps[step], self._edited = self.crops, True
        self.sheet.go_to(self.sheet.at)

    def _class_chosen(self, position: int) -> None:
        self._show_class(self.survey.classes[position].id)

    def _show_class(self, class_id: str) -> None:
        self.class_id, self.crops, self._asked = class_id, [], None
        self._turn_page()
        self.refresh()
        self.sheet.go_to(0)

    def _show_groups_of(self, class_id: str) -> None:
        self._grouped.add(class_id)
        self._show_class(class_id)

    def _groups_changed(self) -> None:
        if self.isVisible() and self.is_grouped:
            self.refresh()
            self.controller.actions_outdated.emit()

    def _group_turned(self) -> None:
        self._groups_changed()
        self.sheet.go_to(0)

    def _show_asked(self, heading: str, read: Callable[[Survey], list[Crop]]) -> None:
        self._asked, self.crops = [], []
        self.heading.setText(heading)
        self._reader.read(read, self._asked_arrived, at_once=True)
        self.refresh()

    def _asked_arrived(self, crops: list[Crop]) -> None:
        if self._asked is not None:
            self.crops, self._asked = crops[:PAGE_LENGTH], crops[PAGE_LENGTH:]
            self.class_id = self.crops[0].dot.class_id if self.crops else self.class_id
            self.refresh()
            self.sheet.go_to(0)
            self.controller.actions_outdated.emit()

    def _turn_page(self) -> None:
        if (class_id := self.class_id) and not self.is_grouped:
            work = partial(grid.page, class_id=class_id, length=2 * PAGE_LENGTH)
            self._reader.read(work, partial(self._arrived, class_id), at_once=True)

    def _arrived(self, class_id: str, crops: list[Crop]) -> None:
        if class_id != self.class_id or self.crops or self._asked is not None or self.is_grouped:
            return
        self.crops, self._edited = crops[:PAGE_LENGTH], False
        self.refresh()
        self.sheet.go_to(0)
        self.controller.actions_outdated.emit()
        for crop in crops[PAGE_LENGTH:]:
            if file := self.controller.files.get(crop.photo):
                picture(file, _box(crop, self._crop_width), ahead=True)

    def _history_moved(self, entries: list[Entry[Decision]]) -> None:
        """Go back to the page that an undo or redo changed."""
        was_undone = bool(self.survey.log.latest(1, Undo, Redo)[0].is_a(Undo))
        if (groups := self.naming.groups) and groups.go_through_history(
            entries[0].step, was_undone
        ):
            self._show_groups_of(groups.class_id)
            self.naming.turn()
        elif crops := self._steps.get(entries[0].step):
            self.crops, self.class_id, self._edited = crops, crops[0].dot.class_id, True
            self.refresh()
            self.sheet.go_to(self.sheet.at)

    def _was_judged(self, crop: Crop) -> bool:
        """As against a dot that learning took away."""
        return grid.standing(self.survey, crop) is None and grid.is_current(self.survey, crop)

    def _tile(self, crop: Crop) -> Tile | None:
        survey, file = self.survey, self.controller.files.get(crop.photo)
        classes = {each.id: each for each in self.survey.classes}
        dot, caption = grid.standing(survey, crop), ""
        now = classes.get(dot.class_id) if dot else None
        unsure = grid.is_unsure(survey, crop)
        changed = unsure or not dot or dot.class_id != crop.dot.class_id
        if crop.note and not unsure and dot in (None, crop.dot) and not self._was_judged(crop):
            caption, changed = crop.note, False
        elif changed:
            caption = "unsure" if unsure else f"now {now.name}" if now else "removed"
        elif dot and dot.checked:
            caption = "confirmed"
        elif crop.rival in classes and crop.rival_share >= MIN_SHARE_SHOWN:
            caption = f"{crop.rival_share:.0%} {classes[crop.rival].name}"
        colour, key = (now.colour, now.key) if now else ("", "")
        judged = bool(dot and dot.checked)
        box = _box(crop, self._crop_width)
        return Tile(file, box, colour, key, judged, changed, caption) if file else None


def _box(crop: Crop, objects: float) -> Box:
    return around((crop.dot.x, crop.dot.y) * 2, crop.object_size * objects)
