"""Everything that can be done by menu or key. The menus and the key sheet are made from this."""

# An action a line keeps the list readable as a table.
# ruff: noqa: E501

from dataclasses import dataclass


@dataclass(frozen=True)
class Action:
    """`run` names what is called, and so also when the action is on offer.

    - "window.METHOD": always.
    - "controller.METHOD" or "dialogs.METHOD": while a survey is open.
    - "PAGE.METHOD" or "PAGE.PART.METHOD": while that page is in sight.

    A word after a space is passed to the method.
    """

    menu: str
    text: str
    run: str
    keys: tuple[str, ...] = ()  # Ctrl is Cmd on a Mac
    when: str = ""  # a property, of the method's owner, that must be true
    ticked: str = ""  # a property of the same, which the menu shows as a tick
    icon: str = ""
    divided: bool = False  # has a line above it
    repeats: bool = False  # goes on while its key is held

    @property
    def owner(self) -> str:
        return self.run.partition(".")[0]


@dataclass(frozen=True)
class Gesture:
    """Something done with the mouse or a class's key, listed on the key sheet."""

    page: str
    text: str
    how: str


MENUS = ("File", "Edit", "View", "Review", "Learning", "Survey", "Help")
ENTER = ("Return", "Enter")

# fmt: off
ACTIONS = (
    Action("File", "Open a folder of photos…", "window.choose_folder", ("Ctrl+O",)),
    Action("File", "Open a survey file…", "window.choose_survey", ("Ctrl+Shift+O",)),
    Action("File", "Open the practice survey", "window.open_practice"),
    Action("File", "Restore a survey from its backups…", "window.restore_survey"),
    Action("File", "Export…", "dialogs.export", ("Ctrl+E",), divided=True),
    Action("File", "Verify an export…", "window.verify_export"),
    Action("File", "Export dots…", "dialogs.export_dots"),
    Action("File", "Import labels…", "dialogs.import_labels", ("Ctrl+I",)),
    Action("File", "Models…", "dialogs.models"),
    Action("File", "Close the survey", "window.close_survey", ("Ctrl+W",), when="has_survey", divided=True),
    Action("File", "Quit", "window.close", ("Ctrl+Q",)),

    Action("Edit", "Undo", "controller.undo", ("Ctrl+Z",), when="can_undo", icon="undo"),
    Action("Edit", "Redo", "controller.redo", ("Ctrl+Shift+Z", "Ctrl+Y"), when="can_redo", icon="redo"),

    Action("View", "Review", "window.show_page review", ("Ctrl+1",), when="has_survey"),
    Action("View", "Grid", "window.show_page grid", ("Ctrl+2",), when="has_survey"),
    Action("View", "Spot checks", "window.show_page spot_checks", ("Ctrl+3",), when="has_survey"),
    Action("View", "Summary", "window.show_page summary", ("Ctrl+4",), when="has_survey"),
    Action("View", "Map", "window.show_page map", ("Ctrl+5",), when="has_survey"),
    Action("View", "Next heatmap, or side by side", "review.heatmap_bar.next_map", ("V",), divided=True),
    Action("View", "Next class in the heatmap", "review.heatmap_bar.next_class", ("C",)),
    Action("View", "Fainter heatmap", "review.heatmap_bar.fainter", (",",), repeats=True),
    Action("View", "Stronger heatmap", "review.heatmap_bar.stronger", (".",), repeats=True),
    Action("View", "Hide every overlay, while held", "review.hide_overlays", ("H",)),
    Action("View", "Magnifier", "review.switch_magnifier", ("M",), ticked="magnifying", icon="magnifier"),
    Action("View", "Zoom in", "review.zoom_in", ("+", "="), divided=True, repeats=True),
    Action("View", "Zoom out", "review.zoom_out", ("-",), repeats=True),
    Action("View", "Whole photo, and back", "review.fit", ("Z",), icon="fit"),
    Action("View", "Darker", "controller.exposure.brighten -1", ("[",), divided=True, repeats=True),
    Action("View", "Brighter", "controller.exposure.brighten 1", ("]",), repeats=True),
    Action("View", "Less contrast", "controller.exposure.harden -1", ("{",), repeats=True),
    Action("View", "More contrast", "controller.exposure.harden 1", ("}",), repeats=True),
    Action("View", "Brightness and contrast as taken", "controller.exposure.reset", ("Ctrl+0",)),
    Action("View", "Switch between light and dark", "window.switch_theme", ("Ctrl+Shift+L",), divided=True),
    Action("View", "Follow the system's theme", "window.follow_system_theme"),

    Action("Review", "Confirm and move on", "review.confirm", ENTER),
    Action("Review", "Mark unsure", "review.editor.mark_unsure", ("U",)),
    Action("Review", "Skip for now", "review.skip", ("N",)),
    Action("Review", "Back to the last region", "review.navigator.go_back", ("B",)),
    Action("Review", "Let go of the dot, region or tool", "review.cancel", ("Esc",)),
    Action("Review", "Go through the unsure regions", "review.navigator.go_through_unsure", ("Shift+U",)),
    Action("Review", "Finish each photo before the next", "review.navigator.switch_photo_first", ticked="photo_first"),
    Action("Review", "Add a dot", "review.add_dot", ("A",), divided=True),
    Action("Review", "Mark the next dot, or corner of a frame", "review.mark_next", ("D",), repeats=True),
    Action("Review", "Remove the marked dot", "review.editor.remove_marked", ("Del", "Backspace")),
    Action("Review", "Mark an area fully reviewed", "review.area_tools.complete_area", ("E",), divided=True),
    Action("Review", "Mark the photo fully reviewed", "review.editor.review_photo", ("Shift+Return", "Shift+Enter"), when="can_review_photo"),
    Action("Review", "Previous photo", "review.previous_photo", ("W",), divided=True, repeats=True),
    Action("Review", "Next photo", "review.next_photo", ("S",), repeats=True),
    Action("Review", "Find a photo", "review.find_photo", ("Ctrl+F",)),

    Action("Review", "Confirm the page, or name the group", "grid.confirm", ENTER, when="has_crops"),
    Action("Review", "Remove the picked dots", "grid.remove", ("Del", "Backspace"), when="has_crops"),
    Action("Review", "Mark the picked dots unsure", "grid.mark_unsure", ("U",), when="has_crops"),
    Action("Review", "Open the crop in its photo", "grid.open_photo", ("O",), when="has_crops"),
    Action("Review", "Back to the photo", "grid.go_back", ("Esc",)),
    Action("Review", "Previous class", "grid.step_class -1", ("W",)),
    Action("Review", "Next class", "grid.step_class 1", ("S",)),
    Action("Review", "Sort the class into groups, and back", "grid.switch_groups", ("G",), ticked="is_grouped", divided=True),
    Action("Review", "Take the picked out of the group", "grid.take_out", ("X",), when="has_groups"),
    Action("Review", "Split the group, or part the picked from it", "grid.split", ("Y",), when="has_groups"),
    Action("Review", "Join the picked groups, or the likest", "grid.join", ("J",), when="has_groups"),
    Action("Review", "Next group", "grid.step_group 1", ("N",), when="has_groups"),
    Action("Review", "Previous group", "grid.step_group -1", ("B",), when="has_groups"),
    Action("Review", "Paste a species list…", "grid.paste_species"),
    Action("View", "Closer crops", "grid.zoom 1", ("+", "="), when="has_crops"),
    Action("View", "Wider crops", "grid.zoom -1", ("-",), when="has_crops"),

    Action("Review", "Start, say that the dots are right, or keep my answer", "spot_checks.session.go_on", ENTER),
    Action("Review", "Take the other answer", "spot_checks.session.take_models", ("T",), when="can_take"),
    Action("Review", "Skip this cell", "spot_checks.session.skip", ("N",), when="has_check"),
    Action("Review", "Go back to a skipped cell", "spot_checks.session.return_to_skipped", ("B",), when="has_skipped"),
    Action("Review", "Add a dot at the crosshair", "spot_checks.add_dot", ("A",)),
    Action("Review", "Mark the next dot", "spot_checks.session.mark_next", ("D",), repeats=True),
    Action("Review", "Remove the marked or last dot", "spot_checks.session.remove", ("Del", "Backspace")),
    Action("Review", "Let go of the dot", "spot_checks.session.deselect", ("Esc",)),
    Action("View", "Hide every overlay, while held", "spot_checks.hide_overlays", ("H",)),
    Action("View", "Magnifier", "spot_checks.switch_magnifier", ("M",), ticked="magnifying"),
    Action("View", "Zoom in", "spot_checks.zoom_in", ("+", "="), repeats=True),
    Action("View", "Zoom out", "spot_checks.zoom_out", ("-",), repeats=True),
    Action("View", "Whole cell", "spot_checks.fit", ("Z",)),

    Action("View", "Open the middle of the view in its photo", "map.open_middle", ("O",)),
    Action("View", "Zoom in", "map.zoom 1", ("+", "="), repeats=True),
    Action("View", "Zoom out", "map.zoom -1", ("-",), repeats=True),
    Action("View", "Whole map", "map.fit", ("Z",)),

    Action("Learning", "Add a class by pointing", "controller.point", ("Ctrl+N",)),
    Action("Learning", "Change or drop the chosen class…", "review.edit_class", ("F2",), when="has_class"),
    Action("Learning", "Drop the model’s classes and point afresh", "controller.start_again", when="has_run"),
    Action("Learning", "Learn from my answers", "controller.switch_learning", when="has_run", ticked="is_learning", divided=True),
    Action("Learning", "See what my answers changed", "controller.show_followed", ("Ctrl+G",), when="has_news"),
    Action("Learning", "A page of look-alikes", "review.show_look_alikes", ("Ctrl+L",), when="has_look_alikes"),
    Action("Learning", "Count again from all my dots", "controller.count_from_dots", when="has_classes", divided=True),
    Action("Learning", "Save as a model…", "dialogs.save_model", ("Ctrl+T",)),

    Action("Survey", "Count again…", "dialogs.recount", ("Ctrl+R",)),
    Action("Survey", "Set the scale by dragging across an object", "review.area_tools.set_scale", ("L",), when="has_run", icon="ruler"),
    Action("Survey", "Find the quadrat in each photo", "review.find_frames", ("Q",), divided=True),
    Action("Survey", "Draw a rectangular frame", "review.area_tools.draw_rectangle", ("F",)),
    Action("Survey", "Draw a polygon frame", "review.area_tools.draw_polygon", ("Shift+F",)),
    Action("Survey", "Type the frame…", "review.area_tools.type_frame"),
    Action("Survey", "Use this frame for all photos", "review.area_tools.frame_all", when="has_frame"),
    Action("Survey", "Remove this photo’s frame", "review.area_tools.remove_frame", when="has_frame"),
    Action("Survey", "Remove every photo’s frame", "review.area_tools.remove_frames"),

    Action("Survey", "Leave this photo out…", "dialogs.leave_photo_out", ("Shift+X",), when="has_photo", divided=True),
    Action("Survey", "Leave an area out", "review.area_tools.leave_area_out", ("X",)),
    Action("Survey", "What is left out…", "dialogs.left_out"),
    Action("Survey", "Count shared ground once", "dialogs.switch_sharing", ticked="is_shared_once"),
    Action("Survey", "Draw a boundary", "map.draw_boundary", ("B",)),
    Action("Survey", "Add a corner in the middle of the view", "map.add_corner", ("A",), when="is_drawing"),
    Action("Survey", "Close the boundary", "map.finish", ENTER, when="is_drawing"),
    Action("Survey", "Give up the boundary", "map.give_up", ("Esc",), when="is_drawing"),
    Action("Survey", "Details: reviewer, sites, plots, areas…", "dialogs.details", ("Ctrl+D",), divided=True),
    Action("Survey", "Groups, ratios and values…", "summary.edit_measures"),
    Action("Survey", "Site areas…", "summary.edit_site_areas"),
    Action("Survey", "Photo files: moved, missing or altered…", "dialogs.photo_files"),
    Action("Survey", "A second reviewer: copy and merge…", "dialogs.second_reviewer"),

    Action("Help", "Keys", "window.show_keys", ("?", "F1"), icon="keys"),
    Action("Help", "About promview", "window.show_about"),
)

GESTURES = (
    Gesture("review", "Relabel the marked dot; choose the class to add", "1, 2, 3…"),
    Gesture("review", "Add a dot, or mark one", "Click"),
    Gesture("review", "Remove a dot", "Right click"),
    Gesture("review", "Move a dot, or the photo", "Drag"),
    Gesture("review", "Zoom", "Wheel"),
    Gesture("review", "Move the photo; with Shift, finely", "Arrows"),
    Gesture("grid", "Pick a crop; with Shift, several", "Arrows"),
    Gesture("grid", "Pick the whole page", "Ctrl+A"),
    Gesture("grid", "Relabel the picked dots", "1, 2, 3…"),
    Gesture("spot_checks", "Choose the class to add, or relabel the marked dot", "1, 2, 3…"),
    Gesture("spot_checks", "Add a dot, or mark one", "Click"),
    Gesture("spot_checks", "Remove a dot", "Right click"),
    Gesture("spot_checks", "Move the crosshair; with Shift, faster", "Arrows"),
    Gesture("map", "Open a place in its photo", "Click"),
    Gesture("map", "Move the map; with Shift, finely", "Arrows"),
    Gesture("summary", "Copy the table", "Ctrl+C"),
    Gesture("summary", "Go to a class, and plot it", "1, 2, 3…"),
)
# fmt: on
