"""Features: numbers for the game, each stone and each legal move, worked out from an observation alone.

None names a colour or a direction along the line, so what is learnt of one holds for all. columns.py says what each is.
"""
