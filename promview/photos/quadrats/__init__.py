"""Finding a quadrat's frame: straight `lines` make `outlines`, whose `bars` have an inner edge.

Long edges are found at 640 pixels, and sets of four are tried as outlines. Along each side, the bar
is the strip whose colour and smoothness are not the ground's. The outline wins whose bars are most
alike, end at its corners, and make a square or a rectangle of 2 to 1. That tells a frame from the
strings and tapes within it.
"""
