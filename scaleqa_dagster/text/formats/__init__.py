"""One reader for each kind of file. Each gives pages of lines."""
