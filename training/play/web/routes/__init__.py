"""The API, with a module for each screen. A route reads a typed request, and leaves the work to a `ServerState`."""
