"""The endgame search, compiled: is the player on turn able to gain at least `goal` in spread?

It is negamax with a null window, a transposition table and a stack of its own. Past its depth it
follows only the likeliest move. A result is *proved* when nothing that it rests on was cut short.

Most moves are never made. If the other player has a play that goes out, and a move leaves its
squares alone, then that move is worth no more than if the other went out at once.

For example, I hold Q and you hold S, and my goal is +5. QI goes out for 11, plus twice your 1. That
is 13, which reaches the goal, so no other move is tried.
"""

from typing import NamedTuple

import numpy as np

from rowsolver.board.movegen.buffers import BEST, EVERY, GOING_OUT, HELD, WANTED, Buffers
from rowsolver.board.movegen.generator import generate
from rowsolver.board.movegen.lines import (
    CROSSING,
    END,
    LEAVE,
    LETTER,
    NEXT_GAP,
    NONE,
    PLACED,
    PREVIOUS_GAP,
    SCORE,
    START,
    GameData,
    copy_lines,
    make_play,
)
from rowsolver.board.movegen.racks import Rack, fill_endgame_values, read_rack
from rowsolver.board.rules import RACK_SIZE
from rowsolver.machine.instructions import Ints, Ints32, count_bits, heapify, lowest_bit, pop
from rowsolver.machine.jit import helper, kernel, routine

DEEPEST = 4 * RACK_SIZE + 3  # every tile on its own, with a pass between
PROVED = 63  # as a depth
HUGE = 1 << 40
THREATS = 24  # plays that go out, of which the best are kept
INDEX_BITS = 24
STORED = 1 << 15  # the table holds values up to this size

# The fields of a frame. HASH_MOVE and KILLER are signatures of moves to try first.
# TURNS_LEFT is how many more scoreless turns end the game; a score sets it to MOST_TURNS.
(
    KEY,
    GOAL,
    DEPTH,
    TURNS_LEFT,
    MINE,
    THEIRS,
    FIRST,
    COUNT,
    WAITING,
    MOVE,
    VALUE,
    HASH_MOVE,
    SURE,
    KILLER,
) = range(14)
# The fields of `Search.control`. Another thread may set STOP.
# With PLAIN_REPLIES, the player at odd plies always makes the play of most equity.
STOP, NODES_LEFT, NOISE, MOST_TURNS, PLAIN_REPLIES, IS_TOO_SMALL = range(6)


class SearchStack(NamedTuple):
    lines: Ints32  # [ply]
    racks: tuple[Rack, Rack]  # of the players on turn at even and at odd plies
    frames: Ints  # [ply, field]
    moves: Ints  # [move, field]: each ply's plays, and a pass
    order: Ints  # each ply's moves still to try, as a heap
    threats: Ints  # their scores
    reach: Ints32  # [place] -> the set of threats that a tile there would disturb
    table: Ints  # [entry]: its key ^ its data, and its data; so threads need no lock
    control: Ints


@helper
def mixed(number: int) -> int:
    """SplitMix64's finaliser."""
    bits = np.uint64(number)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((bits ^ bits >> np.uint64(31)) >> np.uint64(1)))


@helper
def signature(move: Ints) -> int:
    return (
        mixed((move[PLACED] << 11 | move[START]) << 5 | move[END] - move[START]) & 0xFFFF | 1 << 16
    )


@helper
def key_of(frame: Ints, ply: int) -> int:
    """KEY is of the board alone."""
    return int(frame[KEY]) ^ mixed(
        1 << 40 | frame[TURNS_LEFT] << 15 | ply % 2 << 14 | frame[MINE] << 7 | frame[THEIRS]
    )


@helper
def look_up(table: Ints, key: int) -> tuple[int, int, int, int, int]:
    """A lower bound and its depth, an upper bound and its depth, and the best move's signature."""
    entry = table[key & len(table) - 1]
    data = int(entry[1])
    if entry[0] ^ data != key or not data:
        return -STORED, 0, STORED - 1, 0, 0
    return (
        (data & 0xFFFF) - STORED,
        data >> 32 & 63,
        (data >> 16 & 0xFFFF) - STORED,
        data >> 38 & 63,
        data >> 44,
    )


@helper
def store(table: Ints, key: int, frame: Ints) -> None:
    low, low_depth, high, high_depth, hash_move = look_up(table, key)
    value, depth = frame[VALUE], PROVED if frame[SURE] else frame[DEPTH] + 1
    if abs(value) >= STORED:
        return
    if value >= frame[GOAL]:
        low, low_depth, hash_move = value, depth, frame[HASH_MOVE]
        high_depth *= int(high >= value)
    else:
        high, high_depth = value, depth
        low_depth *= int(low <= value)
    data = low + STORED | high + STORED << 16 | low_depth << 32 | high_depth << 38 | hash_move << 44
    entry = table[key & len(table) - 1]
    entry[0], entry[1] = key ^ data, data


@helper
def mark(search: SearchStack, lines: Ints32, place: int, bit: int) -> None:
    search.reach[place] |= bit
    search.reach[lines[CROSSING, place]] |= bit


@helper
def find_threats(
    data: GameData, search: SearchStack, buffers: Buffers, ply: int, room: Ints
) -> int:
    """The other player's best plays that go out, best first. Returns how many."""
    lines = search.lines[ply]
    buffers.notes[HELD], buffers.notes[WANTED] = search.frames[ply, THEIRS], GOING_OUT
    found = min(len(room), generate(data, lines, search.racks[1 - ply % 2], buffers, room))
    heap = search.order[len(search.order) - len(room) :]
    for n in range(found):
        heap[n] = room[n, SCORE] << INDEX_BITS | n
    heapify(heap, found)
    if found:
        search.reach[:] = 0
    for threat in range(min(found, THREATS)):
        play = room[pop(heap, found - threat) & (1 << INDEX_BITS) - 1]
        search.threats[threat] = play[SCORE]
        mark(search, lines, play[START] - 1, 1 << threat)
        mark(search, lines, play[END], 1 << threat)
        for place in range(play[START], play[END]):
            if lines[LETTER, place] == NONE:
                other = lines[CROSSING, place]
                for gap in (other, lines[PREVIOUS_GAP, other], lines[NEXT_GAP, other]):
                    mark(search, lines, gap, 1 << threat)
    return min(found, THREATS)


@helper
def final_value(search: SearchStack, ply: int, move: Ints) -> int:
    """What a move gains if it ends the game; or else -HUGE."""
    frame = search.frames[ply]
    mine, theirs = (
        search.racks[ply % 2].points_of[frame[MINE]],
        search.racks[1 - ply % 2].points_of[frame[THEIRS]],
    )
    if not move[LEAVE]:
        return int(move[SCORE] + 2 * theirs)
    return int(theirs - mine) if frame[TURNS_LEFT] == 1 and not move[SCORE] else -HUGE


@helper
def ceiling(search: SearchStack, ply: int, move: Ints, threats: int) -> int:
    """The most that a move can gain, in view of the threats that it leaves standing."""
    standing = (1 << threats) - 1
    for place in range(move[START], move[END] if threats else 0):
        standing &= ~search.reach[place]
    if not standing:
        return HUGE
    reply = search.threats[lowest_bit(standing)]
    return int(move[SCORE] - reply - 2 * search.racks[ply % 2].points_of[move[LEAVE]])


@helper
def expand(data: GameData, search: SearchStack, buffers: Buffers, ply: int) -> None:
    """List a frame's moves. Settle those that need no search, and put the others in order."""
    frame = search.frames[ply]
    moves, order = search.moves[frame[FIRST] :], search.order[frame[FIRST] :]
    is_plain = ply & search.control[PLAIN_REPLIES]
    buffers.notes[HELD], buffers.notes[WANTED] = frame[MINE], BEST if is_plain else EVERY
    found = generate(data, search.lines[ply], search.racks[ply % 2], buffers, moves)
    count = 1 if is_plain else found + 1  # a plain player passes only for want of a play
    if 2 * count > len(moves):
        search.control[IS_TOO_SMALL] = True
        return
    passing = moves[found]
    passing[:] = 0
    passing[LEAVE], frame[COUNT] = frame[MINE], count
    for n in range(count):
        value = final_value(search, ply, moves[n])
        if value > frame[VALUE]:
            frame[VALUE], frame[MOVE] = value, n
    if frame[VALUE] >= frame[GOAL]:
        frame[HASH_MOVE] = signature(moves[frame[MOVE]])
        return
    threats = 0 if is_plain else find_threats(data, search, buffers, ply, moves[count:])
    waiting = 0
    for n in range(count):
        move = moves[n]
        if final_value(search, ply, move) != -HUGE:
            continue
        most = ceiling(search, ply, move, threats)
        if most < frame[GOAL]:
            frame[VALUE] = max(frame[VALUE], most)
            continue
        name, kept = signature(move), move[LEAVE]
        promise = (
            4 * move[SCORE] - 4 * search.racks[ply % 2].points_of[kept] - 12 * count_bits(kept)
        )
        promise += name * search.control[NOISE] >> 4 & 15
        promise += 10_000 * (name == frame[HASH_MOVE]) + 5_000 * (name == frame[KILLER])
        order[waiting] = promise << INDEX_BITS | n
        waiting += 1
    heapify(order, waiting)
    frame[WAITING] = waiting


@helper
def make_move(data: GameData, search: SearchStack, ply: int) -> None:
    """Lay out a frame's board, from the one before and its MOVE."""
    parent = search.frames[ply - 1]
    copy_lines(search.lines[ply - 1], search.lines[ply])
    move = search.moves[parent[FIRST] + parent[MOVE]]
    if move[START]:
        make_play(data, search.lines[ply], move)


@routine
def enter(data: GameData, search: SearchStack, buffers: Buffers, ply: int, root: int) -> None:
    """Start on a frame. If the table has the answer, nothing is left WAITING."""
    frame = search.frames[ply]
    low, low_depth, high, high_depth, frame[HASH_MOVE] = look_up(search.table, key_of(frame, ply))
    frame[VALUE], frame[SURE], frame[WAITING], frame[COUNT] = -HUGE, True, 0, 0
    if ply > root and low_depth > frame[DEPTH] and low >= frame[GOAL]:
        frame[VALUE], frame[SURE] = low, low_depth == PROVED
    elif ply > root and high_depth > frame[DEPTH] and high < frame[GOAL]:
        frame[VALUE], frame[SURE] = high, high_depth == PROVED
    else:
        search.control[NODES_LEFT] -= 1
        if ply > root:
            make_move(data, search, ply)
        expand(data, search, buffers, ply)


@helper
def follow_move(search: SearchStack, ply: int) -> None:
    """Set up the next frame for this one's MOVE."""
    frame, following = search.frames[ply], search.frames[ply + 1]
    move, lines, key = search.moves[frame[FIRST] + frame[MOVE]], search.lines[ply], frame[KEY]
    tiles = move[PLACED]
    for place in range(move[END] - 1, move[START] - 1, -1):
        if lines[LETTER, place] == NONE:
            key ^= mixed(1 << 21 | min(place, lines[CROSSING, place]) << 6 | tiles & 63)
            tiles >>= 6
    most = search.control[MOST_TURNS]
    is_free = not move[START] and frame[TURNS_LEFT] < most  # a run of passes counts as one
    is_free |= ply & search.control[PLAIN_REPLIES] != 0
    following[KEY], following[TURNS_LEFT] = key, most if move[SCORE] else frame[TURNS_LEFT] - 1
    following[GOAL] = move[SCORE] - frame[GOAL] + 1
    following[DEPTH] = max(0, frame[DEPTH] - 1 + int(is_free))
    following[MINE], following[THEIRS] = frame[THEIRS], move[LEAVE]
    following[FIRST] = frame[FIRST] + frame[COUNT]


@helper
def absorb(search: SearchStack, ply: int) -> None:
    """Take in the result of the move that was just searched."""
    frame, following = search.frames[ply], search.frames[ply + 1]
    move = search.moves[frame[FIRST] + frame[MOVE]]
    frame[VALUE] = max(frame[VALUE], move[SCORE] - following[VALUE])
    if frame[VALUE] >= frame[GOAL]:
        frame[SURE], frame[WAITING] = following[SURE], 0
        frame[HASH_MOVE] = frame[KILLER] = signature(move)
    elif frame[DEPTH] == 0 and frame[WAITING]:
        frame[SURE], frame[WAITING] = False, 0
    else:
        frame[SURE] &= following[SURE]


@kernel
def reaches(data: GameData, search: SearchStack, buffers: Buffers, root: int) -> bool:
    """Search the frame at ply `root`. Its VALUE is then a bound on the side of GOAL that is true.

    False if it was stopped first.
    """
    ply = root
    enter(data, search, buffers, ply, root)
    while not (
        search.control[STOP] or search.control[NODES_LEFT] < 0 or search.control[IS_TOO_SMALL]
    ):
        frame = search.frames[ply]
        if frame[WAITING]:
            frame[MOVE] = pop(search.order[frame[FIRST] :], frame[WAITING]) & (1 << INDEX_BITS) - 1
            frame[WAITING] -= 1
            follow_move(search, ply)
            ply += 1
            enter(data, search, buffers, ply, root)
            continue
        if frame[COUNT]:
            store(search.table, key_of(frame, ply), frame)
        if ply == root:
            return True
        ply -= 1
        absorb(search, ply)
    return False


@kernel
def advance(data: GameData, search: SearchStack, ply: int) -> None:
    """Make the MOVE of a frame for good, so that the next can be searched as a root."""
    follow_move(search, ply)
    make_move(data, search, ply + 1)


@kernel
def read_racks(data: GameData, search: SearchStack, mine: bytes, theirs: bytes) -> None:
    search.frames[0, MINE] = read_rack(data, search.racks[0], mine)
    search.frames[0, THEIRS] = read_rack(data, search.racks[1], theirs)
    fill_endgame_values(search.racks[1], len(theirs))
