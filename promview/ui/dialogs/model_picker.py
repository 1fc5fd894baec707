"""Choosing what counts the photos: a model on this computer, or somebody else's counter."""

from pathlib import Path

from PySide6.QtWidgets import QButtonGroup, QFileDialog, QRadioButton

from promview.models.cards import catalogue, model_file
from promview.models.cards.card import Card
from promview.models.counters.counter import Choice
from promview.survey.counting.model_choice import BEST_FIT, NO_MODEL, ModelRequest
from promview.ui.background.tasks import run_task
from promview.ui.widgets import (
    Banner,
    FocusGroup,
    button,
    clear,
    column,
    escape_mnemonics,
    label,
    row,
    scrolled,
)

_LONGEST_TITLE = 48  # letters; a radio button cannot wrap


class ModelPicker(FocusGroup):
    def __init__(self, new_survey: bool) -> None:
        """A new survey may also let its photos decide, or go without a model."""
        super().__init__()
        self._new_survey = new_survey
        self._choices: list[ModelRequest] = []
        self._buttons = QButtonGroup(self)
        self._offers = column(gap=12)
        self._error = Banner()
        others = row(
            button("Model or ONNX file…", self._choose_file),
            button("Densities folder…", self._choose_densities),
            None,
        )
        self._list = scrolled(column(self._offers, None))
        self.setLayout(column(self._list, self._error, others))
        self.reload()

    @property
    def choice(self) -> ModelRequest:
        return self._choices[self._buttons.checkedId()] if self._choices else NO_MODEL

    def reload(self) -> None:
        """List the models afresh, as one may have been taught meanwhile."""
        for old in self._buttons.buttons():
            self._buttons.removeButton(old)
        clear(self._offers)
        self._choices = []
        if self._new_survey:
            words = "Picks the model that knows such scenes. If none does, you point at three."
            self._offer(BEST_FIT, "Best fit for the photos", words)
        for card in catalogue.list_models():
            self._offer_card(Choice(card.name), card)
        if self._new_survey:
            words = "Point at three of them in a photo, and promview finds the rest."
            self._offer(NO_MODEL, "Something else", words)
        if self._choices:
            self._buttons.button(0).setChecked(True)

    def select(self, choice: Choice, card: Card | None = None) -> None:
        """Tick a choice. One that is not listed is added, if its card is given."""
        choice = Choice(choice.model, choice.densities)
        if choice not in self._choices and card:
            self._offer_card(choice, card)
        if choice in self._choices:
            ticked = self._buttons.button(self._choices.index(choice))
            ticked.setChecked(True)
            self.main_control = ticked
            self._list.ensureWidgetVisible(ticked)

    def take(self, path: Path) -> None:
        """Offer a model file, an ONNX file or a folder of densities, once it has proved sound."""

        def read(_: object) -> tuple[Choice, Card]:
            if path.is_dir():
                choice = Choice(densities=str(path))
            elif path.suffix.lower() == ".onnx":
                choice = Choice(str(path))
            else:
                choice = Choice(catalogue.install(path).name)
            return choice, catalogue.read_card(choice)

        self._error.hide()
        run_task(self, read, lambda found: self.select(*found), self._refuse)

    def _refuse(self, message: str) -> None:
        self._error.say(message, "danger")

    def _offer_card(self, choice: Choice, card: Card) -> None:
        names = ", ".join(card.classes)
        if len(card.name + names) > _LONGEST_TITLE:
            names = f"{len(card.classes):,} classes" if card.classes[1:] else "1 class"
        self._offer(choice, f"{card.name}  ·  {names}", card.summary, card.cautions)

    def _offer(
        self, choice: ModelRequest, title: str, summary: str, cautions: tuple[str, ...] = ()
    ) -> None:
        radio = QRadioButton(escape_mnemonics(title))
        radio.setMinimumWidth(1)
        font = radio.font()
        font.setWeight(font.Weight.DemiBold)
        radio.setFont(font)
        self._buttons.addButton(radio, len(self._choices))
        self._choices.append(choice)
        words = column(label(summary, "muted", wrap=True), gap=3)
        words.setContentsMargins(24, 0, 8, 0)
        self._offers.addLayout(column(radio, words, gap=2))
        for caution in cautions:
            note = label(caution, "warning", wrap=True)
            words.addWidget(note)
            note.hide()
            radio.toggled.connect(note.setVisible)

    def _choose_file(self) -> None:
        kinds = f"Models (*{model_file.SUFFIX} *.onnx)"
        if name := QFileDialog.getOpenFileName(self, "Choose a model", filter=kinds)[0]:
            self.take(Path(name))

    def _choose_densities(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Choose a folder of density maps"):
            self.take(Path(name))
