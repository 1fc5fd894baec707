"""The window. The only place with Qt.

pyproject.toml gives the order in which its parts may import each other. No page imports another,
and of a page's files only `page.py` imports the controller. A dialog gets its data as arguments,
and the canvas knows no survey.
"""
