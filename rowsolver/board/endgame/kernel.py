"""The endgame search, compiled: can the player on turn gain at least a *goal* in spread?

It is negamax with a null window and a transposition table, and it keeps a stack of its own in place
of recursion. Past its depth it follows only the likeliest move. A result is *proved* when nothing
that it rests on was cut short.

Most moves are never made. A *threat* is a play with which the other player would go out. If a move
leaves a threat's squares alone, then that move is worth no more than if the other went out at once.

For example, I hold Q and you hold S, and my goal is +5. QI goes out for 11, plus twice your 1. That
is 13, which reaches the goal, so no other move is tried.
"""

from typing import NamedTuple

import numpy as np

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
from rowsolver.board.movegen.racks import (
    BEST,
    EVERY,
    GOING_OUT,
    HELD,
    WANTED,
    Buffers,
    Rack,
    fill_endgame_values,
    read_rack,
)
from rowsolver.board.rules import RACK_SIZE
from rowsolver.machine.instructions import Ints, Ints32, count_bits, heapify, lowest_bit, pop
from rowsolver.machine.jit import helper, kernel, routine

DEEPEST = 4 * RACK_SIZE + 3  # This allows for every tile on its own, with a pass between.
PROVED = 63  # The table has this as the depth of a bound that is proved.
HUGE = 1 << 40
THREATS = 24  # Of the other player's plays that go out, so many of the best are kept.
INDEX_BITS = 24  # An entry of a heap has a move's index in these low bits, below its priority.
STORED = 1 << 15  # The table holds values up to this size.

# Each ply of the line that is being searched has a *frame*, with these fields.
(
    KEY,  # This is the hash of the board.
    GOAL,
    DEPTH,
    TURNS_LEFT,  # So many more scoreless turns end the game. A score sets it to MOST_TURNS.
    MINE,  # This is the set of tiles that the player on turn still holds.
    THEIRS,
    FIRST,  # The frame's moves start at this index of `moves`.
    COUNT,
    WAITING,  # So many of them are still to be tried.
    MOVE,  # This one is being tried, or was the best.
    VALUE,
    HASH_MOVE,  # This is the signature of the move that the table remembers as best.
    SURE,  # This says whether VALUE is proved.
    KILLER,  # This is the signature of the last move that reached the goal at this ply.
) = range(14)
# These are the fields of `SearchStack.control`. Another thread may set STOP. With
# REPLIES_BY_EQUITY, the player at odd plies always makes the play of most equity. The search sets
# IS_TOO_SMALL when it needs more room for moves.
STOP, NODES_LEFT, NOISE, MOST_TURNS, REPLIES_BY_EQUITY, IS_TOO_SMALL = range(6)


class SearchStack(NamedTuple):
    """The arrays in which one thread searches.

    lines    The board at each ply.
    racks    The racks of the players who are on turn at even plies and at odd ones.
    frames   The fields of each ply.
    moves    The plays of each ply, and a pass, one ply after another.
    order    Each ply's moves that are still to be tried, as a heap.
    threats  The scores of the threats, the best first.
    reach    For each place, the set of threats that a tile there would disturb.
    table    The transposition table. An entry has its key ^ its data, and its data. One that two
             threads wrote at once then matches no key, so they need no lock.
    control  The limits and settings of the search.
    """

    lines: Ints32
    racks: tuple[Rack, Rack]
    frames: Ints
    moves: Ints
    order: Ints
    threats: Ints
    reach: Ints32
    table: Ints
    control: Ints


@helper
def mixed(number: int) -> int:
    """Return a 63-bit hash of a number, by the last step of SplitMix64."""
    bits = np.uint64(number)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((bits ^ bits >> np.uint64(31)) >> np.uint64(1)))


@helper
def signature(move: Ints) -> int:
    """Return a short hash of a move, by which it is known again in another position."""
    return (
        mixed((move[PLACED] << 11 | move[START]) << 5 | move[END] - move[START]) & 0xFFFF | 1 << 16
    )


@helper
def key_of(frame: Ints, ply: int) -> int:
    """Return the hash of a whole position: its board, racks, player and scoreless turns."""
    return int(frame[KEY]) ^ mixed(
        1 << 40 | frame[TURNS_LEFT] << 15 | ply % 2 << 14 | frame[MINE] << 7 | frame[THEIRS]
    )


@helper
def look_up(table: Ints, key: int) -> tuple[int, int, int, int, int]:
    """Return what the table knows of a position.

    That is a lower bound and its depth, an upper bound and its depth, and the best move's
    signature.
    """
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
    """Put a frame's result in the table, and keep the opposite bound if that still agrees."""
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
    """Note that a tile on this square would disturb the threat with this bit."""
    search.reach[place] |= bit
    search.reach[lines[CROSSING, place]] |= bit


@helper
def find_threats(
    data: GameData, search: SearchStack, buffers: Buffers, ply: int, room: Ints
) -> int:
    """Fill in `threats` and `reach`, and return the number of threats. `room` is spare space."""
    lines = search.lines[ply]
    buffers.control[HELD], buffers.control[WANTED] = search.frames[ply, THEIRS], GOING_OUT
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
    """Return what a move gains if it ends the game, or -HUGE if the game goes on."""
    frame = search.frames[ply]
    mine = search.racks[ply % 2].points_of[frame[MINE]]
    theirs = search.racks[1 - ply % 2].points_of[frame[THEIRS]]
    if not move[LEAVE]:
        return int(move[SCORE] + 2 * theirs)
    return int(theirs - mine) if frame[TURNS_LEFT] == 1 and not move[SCORE] else -HUGE


@helper
def ceiling(search: SearchStack, ply: int, move: Ints, threats: int) -> int:
    """Return the most that a move can gain, in view of the threats that it leaves standing."""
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
    by_equity = ply & search.control[REPLIES_BY_EQUITY]
    buffers.control[HELD], buffers.control[WANTED] = frame[MINE], BEST if by_equity else EVERY
    found = generate(data, search.lines[ply], search.racks[ply % 2], buffers, moves)
    count = 1 if by_equity else found + 1  # By equity, one passes only for want of a play.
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
    threats = 0 if by_equity else find_threats(data, search, buffers, ply, moves[count:])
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
        priority = (
            4 * move[SCORE] - 4 * search.racks[ply % 2].points_of[kept] - 12 * count_bits(kept)
        )
        priority += name * search.control[NOISE] >> 4 & 15
        priority += 10_000 * (name == frame[HASH_MOVE]) + 5_000 * (name == frame[KILLER])
        order[waiting] = priority << INDEX_BITS | n
        waiting += 1
    heapify(order, waiting)
    frame[WAITING] = waiting


@helper
def make_move(data: GameData, search: SearchStack, ply: int) -> None:
    """Lay out a ply's board, from that of the ply before and its MOVE."""
    parent = search.frames[ply - 1]
    copy_lines(search.lines[ply - 1], search.lines[ply])
    move = search.moves[parent[FIRST] + parent[MOVE]]
    if move[START]:
        make_play(data, search.lines[ply], move)


@routine
def enter(data: GameData, search: SearchStack, buffers: Buffers, ply: int, root: int) -> None:
    """Start on a frame. If the table has the answer, no move is left WAITING."""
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
    """Set up the next frame, for the position after this frame's MOVE."""
    frame, following = search.frames[ply], search.frames[ply + 1]
    move, lines, key = search.moves[frame[FIRST] + frame[MOVE]], search.lines[ply], frame[KEY]
    tiles = move[PLACED]
    for place in range(move[END] - 1, move[START] - 1, -1):
        if lines[LETTER, place] == NONE:
            key ^= mixed(1 << 21 | min(place, lines[CROSSING, place]) << 6 | tiles & 63)
            tiles >>= 6
    most = search.control[MOST_TURNS]
    is_free = not move[START] and frame[TURNS_LEFT] < most  # A run of passes counts as one.
    is_free |= ply & search.control[REPLIES_BY_EQUITY] != 0
    following[KEY], following[TURNS_LEFT] = key, most if move[SCORE] else frame[TURNS_LEFT] - 1
    following[GOAL] = move[SCORE] - frame[GOAL] + 1
    following[DEPTH] = max(0, frame[DEPTH] - 1 + int(is_free))
    following[MINE], following[THEIRS] = frame[THEIRS], move[LEAVE]
    following[FIRST] = frame[FIRST] + frame[COUNT]


@helper
def take_in_result(search: SearchStack, ply: int) -> None:
    """Update a frame with the result of the move that was just searched."""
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
    """Search the frame at ply `root`. Return False if the search was stopped before it finished.

    If the frame's VALUE then reaches its GOAL, it is a lower bound, and if not, an upper one.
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
        take_in_result(search, ply)
    return False


@kernel
def advance(data: GameData, search: SearchStack, ply: int) -> None:
    """Make the MOVE of a frame for good, so that the next can be searched as a root."""
    follow_move(search, ply)
    make_move(data, search, ply + 1)


@kernel
def read_racks(data: GameData, search: SearchStack, mine: bytes, theirs: bytes) -> None:
    """Put the tiles with these codes on the two racks, for a search from ply 0."""
    search.frames[0, MINE] = read_rack(data, search.racks[0], mine)
    search.frames[0, THEIRS] = read_rack(data, search.racks[1], theirs)
    fill_endgame_values(search.racks[1], len(theirs))
