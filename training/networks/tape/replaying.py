"""The compiled code that plays a tape forwards for answers, and backwards for gradients.

It takes `GAMES` games at a time through the whole network, so that their matrices stay in the processor's cache.
"""

from typing import Any, NamedTuple

from schotten_env.compiling import compiled, kernel
from schotten_env.type_aliases import Floats, Integers
from training.networks.tape import simd
from training.networks.tape.steps import ADD, CLEAR, GATHER, LOAD, MOVES, MULTIPLY, RELU, SCATTER_MAX, STORE

GAMES = 8


class Batch(NamedTuple):
    steps: Any  # of `STEP`
    matrices: Any  # of `MATRIX`
    weights: Floats
    counts: Integers  # [games]: how many moves each has
    game_of_move: Integers
    links: Integers  # [moves, 2]
    memory: Floats  # for the matrices, and then as much again for their gradients
    starts: Integers  # where in it each matrix is


class _Chunk(NamedTuple):
    first_game: int
    games: int
    first_move: int
    moves: int


@compiled
def forwards(batch: Batch, arrays: tuple[Floats, ...], first_chunk: int, chunks: int) -> None:
    """From the inputs among the flat `arrays`, fill the outputs, for so many chunks of `GAMES` games."""
    chunk = _Chunk(0, 0, 0, 0)
    for _ in range(first_chunk):
        chunk = _lay_out_next(batch, chunk)
    for _ in range(chunks):
        chunk = _lay_out_next(batch, chunk)
        for step in batch.steps:
            if step.operation == STORE:
                _copy(batch, chunk, step, arrays[step.argument], 0, True)
            else:
                _forward_step(batch, chunk, step, arrays)


@compiled
def backwards(batch: Batch, arrays: tuple[Floats, ...], transposed: Floats, gradients: Floats) -> None:
    """Add to the `gradients` of the weights, with those of the outputs in place of the outputs among the `arrays`.

    The matrices are computed again, so that those of a whole minibatch need not pass through main memory.
    """
    half = len(batch.memory) // 2
    chunk = _Chunk(0, 0, 0, 0)
    for _ in range(0, len(batch.counts), GAMES):
        chunk = _lay_out_next(batch, chunk)
        simd.fill(batch.memory, (half,), batch.starts[-1], 0)
        for step in batch.steps:
            if step.operation == STORE:
                _copy(batch, chunk, step, arrays[step.argument], half, False)
            else:
                _forward_step(batch, chunk, step, arrays)
        for index in range(len(batch.steps) - 1, -1, -1):
            _backward_step(batch, chunk, batch.steps[index], half, transposed, gradients)


@kernel
def _forward_step(batch: Batch, chunk: _Chunk, step: Any, arrays: tuple[Floats, ...]) -> None:
    memory, given, stride = batch.memory, batch.matrices[step.source], batch.matrices[step.target].stride
    target, source = batch.starts[step.target], batch.starts[step.source]
    rows, token_size = _shape(chunk, batch.matrices[step.target])
    if step.operation == LOAD:
        _copy(batch, chunk, step, arrays[step.argument], 0, False)
    elif step.operation == CLEAR:
        simd.fill(memory, (target,), rows * stride, 0)
    elif step.operation == MULTIPLY:
        weights = batch.weights, step.argument
        simd.multiply((memory, target), (memory, source, given.stride, 1), weights, (rows, given.width, stride))
    elif step.operation == ADD:
        target, source = target + step.target_token * token_size, source + step.source_token * token_size
        simd.add(memory, (target, source), token_size, step.scale)
    elif step.operation == RELU:
        simd.keep_if_above(memory, (target, target), rows * stride, 0)
    else:
        for move in range(chunk.moves):
            token = _linked_row(batch, chunk, move, step.argument) * stride
            if token >= 0 and step.operation == GATHER:
                simd.add(memory, (target + move * stride, source + token), stride, 1)
            elif token >= 0:
                simd.raise_to(memory, (target + token, source + move * stride), stride, 1)


@kernel
def _backward_step(batch: Batch, chunk: _Chunk, step: Any, half: int, transposed: Floats, gradients: Floats) -> None:
    memory, given, made = batch.memory, batch.matrices[step.source], batch.matrices[step.target]
    target, source, stride = batch.starts[step.target], batch.starts[step.source], made.stride
    rows, token_size = _shape(chunk, made)
    if step.operation == MULTIPLY:
        sizes = given.width, rows, stride
        simd.multiply((gradients, step.argument), (memory, source, 1, given.stride), (memory, half + target), sizes)
        if not given.is_input:
            weights, sizes = (transposed, step.transposed), (rows, made.width, given.stride)
            simd.multiply((memory, half + source), (memory, half + target, stride, 1), weights, sizes)
    elif step.operation == ADD:
        target, source = target + step.target_token * token_size, source + step.source_token * token_size
        simd.add(memory, (half + source, half + target), token_size, step.scale)
    elif step.operation == RELU:
        simd.keep_if_above(memory, (half + target, target), rows * stride, 0)
    elif step.operation in (GATHER, SCATTER_MAX):
        for move in range(chunk.moves):
            token = _linked_row(batch, chunk, move, step.argument) * stride
            if token >= 0 and step.operation == GATHER:
                simd.add(memory, (half + source + token, half + target + move * stride), stride, 1)
            elif token >= 0:  # the first of equal moves takes the whole gradient
                own, largest = source + move * stride, target + token
                simd.move_if_equal(memory, (half + own, half + largest, own, largest), stride, 0)


@kernel
def _lay_out_next(batch: Batch, last: _Chunk) -> _Chunk:
    first_game, moves = last.first_game + last.games, 0
    games = min(GAMES, len(batch.counts) - first_game)
    for game in range(first_game, first_game + games):
        moves += batch.counts[game]
    chunk = _Chunk(first_game, games, last.first_move + last.moves, moves)
    batch.memory[0], batch.starts[0], batch.starts[1] = 1, 0, simd.LANES  # `ONES`
    for index in range(1, len(batch.matrices)):
        size = _shape(chunk, batch.matrices[index])[0] * batch.matrices[index].stride
        batch.starts[index + 1] = batch.starts[index] + size + -size % simd.LANES
    return chunk


@kernel
def _shape(chunk: _Chunk, matrix: Any) -> tuple[int, int]:
    """The rows of a matrix, and the numbers in one of its tokens. All the moves count as one token."""
    rows = chunk.moves if matrix.tokens == MOVES else chunk.games
    return rows * max(matrix.tokens, 1), rows * matrix.stride


@kernel
def _linked_row(batch: Batch, chunk: _Chunk, move: int, link: int) -> int:
    """Negative where the link leads nowhere."""
    move += chunk.first_move
    return batch.links[move, link] * chunk.games + batch.game_of_move[move] - chunk.first_game


@kernel
def _copy(batch: Batch, chunk: _Chunk, step: Any, array: Floats, offset: int, outwards: bool) -> None:
    """Between a matrix and an array, which has its tokens within its games.

    At an `offset` lies the matrix's gradient. That is added to, since one matrix may be several outputs.
    """
    matrix = batch.matrices[step.target]
    first, rows = (chunk.first_move, chunk.moves) if matrix.tokens == MOVES else (chunk.first_game, chunk.games)
    tokens = max(matrix.tokens, 1)
    for row in range(rows):
        for token in range(tokens):
            inside = batch.memory[offset + batch.starts[step.target] + (token * rows + row) * matrix.stride :]
            outside = array[((first + row) * tokens + token) * matrix.width :]
            target, source = (outside, inside) if outwards else (inside, outside)
            for column in range(matrix.width):
                target[column] = target[column] + source[column] if offset else source[column]
