"""The rules, once: compiled functions over a fixed-size state. Internal; `Game` is the public face."""
