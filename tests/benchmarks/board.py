"""Games a second on the full board."""

from rowsolver.board import PlayFinder, greedy, leave, play_game
from tests.benchmarks.measuring import medians, peak_megabytes, ratio, seconds, table
from tests.support import ROWSOLVER

GAMES = 300


def report(words, hand_in_row):
    finder = PlayFinder(words)
    play_game(finder, [greedy, leave])

    def per_game(player):
        def play(seed):
            for number in range(GAMES):
                play_game(finder, [player, player], seed, number)

        return lambda turn: seconds(play, turn) / GAMES

    times = medians({"greedy": per_game(greedy), "leave": per_game(leave)}, turns=5)
    table(
        ["Self-play on ENABLE, one core", "Games a second", "A game, in hand-in rows"],
        *(
            [f"`{name}`", ratio(1 / time), ratio(time / hand_in_row)]
            for name, time in times.items()
        ),
    )
    command = [*ROWSOLVER, "board", "play", "--games", "1000", "--words", words.name]
    one, every = peak_megabytes(*command, "--jobs", "1"), peak_megabytes(*command)
    print(f"\n`board play` peaks at {one:.0f} MB on one core, and {every:.0f} MB on all.")
