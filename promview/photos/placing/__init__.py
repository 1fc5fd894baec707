"""Where overlapping photos lie on the ground. Start at `flights.place`.

Each photo's SIFT features are compared with those of its neighbours in time and by GPS or, without
GPS, of the photos that share most. Two photos are linked if their matches turn and move together,
and most of their shared ground agrees or a third photo or a drone's tags confirm it. All cameras
are then adjusted together. A photo with no link takes its place from GPS, and its height and
bearing from its tags or its neighbours.
"""
