"""Not a namespace package, or one named `tests` that a peer installs would hide it."""
