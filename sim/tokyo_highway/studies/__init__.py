"""Jobs that ask many runs, or statics, for one answer."""
