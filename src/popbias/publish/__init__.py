"""Execute chapters with papermill, and render them as single pages or as the whole book."""
