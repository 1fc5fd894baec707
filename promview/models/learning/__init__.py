"""Learning a subject from labels: a few examples, or photos dotted in full.

Photos are brought to about 30 pixels an object. `likeness` compares the backbone's tokens with the
examples, the `finder` turns that into votes, and the `classifier` shares each object among the
classes. The finder is trained once, on many subjects, so its threshold comes from training. Start
at `train`.
"""
