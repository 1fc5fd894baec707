"""Photo files to upright pixels, metadata and pyramids."""
