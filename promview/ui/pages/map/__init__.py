"""The survey on the ground: a flight as one mosaic, an orthomosaic, or photos as points."""
