"""What people know about the photos: `fields` and `visits`, `photo_areas`, and shared ground.

For that, `placing` finds the flights, `sharing` and `seams` count each once, and `overlaps` says
what is left in doubt.
"""
