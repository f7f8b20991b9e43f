"""The `highway` command: a thin caller of the library."""
