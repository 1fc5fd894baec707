"""Where overlapping photos lie on the ground. Start at `flights.place`."""
