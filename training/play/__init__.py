"""For people who play: a game in progress, shown in a terminal or in a browser."""
