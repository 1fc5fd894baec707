"""A zoomable photo with a heatmap, outlines and dots drawn over it."""
