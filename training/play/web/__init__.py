"""The board in the browser: a server for one person on their own machine, and its page in static/."""
