"""Everything that can be done by menu or key. The menus and the key sheet are made from this."""

# An action a line keeps the list readable as a table.
# ruff: noqa: E501

from dataclasses import dataclass


@dataclass(frozen=True)
class Action:
    """`run` names what is called, and so also when the action is on offer.

    - "window.METHOD": always.
    - "controller.METHOD", or "MODULE:FUNCTION" taking the controller and a parent widget: while a
      survey is open. The module is imported on first use.
    - "PAGE.METHOD": while that page is in sight.
    """

    menu: str
    text: str
    run: str
    keys: tuple[str, ...] = ()  # Ctrl is Cmd on a Mac
    when: str = ""  # a property, of the method's owner or the controller, that must be true
    ticked: str = ""  # a property of the same, which the menu shows as a tick
    icon: str = ""
    divided: bool = False  # has a line above it
    repeats: bool = False  # goes on while its key is held


@dataclass(frozen=True)
class Gesture:
    """Something done with the mouse or a class's key, listed on the key sheet."""

    page: str
    text: str
    how: str


MENUS = ("File", "Edit", "View", "Review", "Survey", "Help")
ENTER = ("Return", "Enter")

# fmt: off
ACTIONS = (
    Action("File", "Open a folder of photos…", "window.choose_folder", ("Ctrl+O",)),
    Action("File", "Open a survey file…", "window.choose_survey", ("Ctrl+Shift+O",)),
    Action("File", "Open the practice survey", "window.open_practice"),
    Action("File", "Close the survey", "window.close_survey", ("Ctrl+W",), when="has_survey", divided=True),
    Action("File", "Quit", "window.close", ("Ctrl+Q",)),

    Action("Edit", "Undo", "controller.undo", ("Ctrl+Z",), when="can_undo", icon="undo"),
    Action("Edit", "Redo", "controller.redo", ("Ctrl+Shift+Z", "Ctrl+Y"), when="can_redo", icon="redo"),

    Action("View", "Review", "window.show_review", ("Ctrl+1",), when="has_survey"),
    Action("View", "Grid", "window.show_grid", ("Ctrl+2",), when="has_survey"),
    Action("View", "Spot checks", "window.show_spot_checks", ("Ctrl+3",), when="has_survey"),
    Action("View", "Summary", "window.show_summary", ("Ctrl+4",), when="has_survey"),
    Action("View", "Teach", "window.show_teach", ("Ctrl+5",), when="has_survey"),
    Action("View", "Switch between light and dark", "window.switch_theme", ("Ctrl+Shift+L",), divided=True),
    Action("View", "Follow the system's theme", "window.follow_system_theme"),

    Action("Help", "Keys", "window.show_keys", ("?", "F1"), icon="keys"),
    Action("Help", "About promview", "window.show_about"),
)

GESTURES = (
    Gesture("review", "Relabel the marked dot; choose the class to add", "Class key"),
    Gesture("review", "Add a dot, or mark one", "Click"),
    Gesture("review", "Remove a dot", "Right click"),
    Gesture("review", "Move a dot, or the photo", "Drag"),
    Gesture("review", "Zoom", "Wheel"),
    Gesture("review", "Move the photo", "Arrows"),
)
# fmt: on
