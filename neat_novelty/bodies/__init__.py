"""Virtual creatures: a body and its brain as a small graph, with its file format and drawing."""
