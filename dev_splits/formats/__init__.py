"""One module for each way in which tasks are stored. Readers give rows, in one shape."""
