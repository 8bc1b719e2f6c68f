"""Words for a chosen frame, in the pipeline and in a live dialog."""
