"""`python -m tests.benchmarks.advice FOLDER`: does `--top` change the advice late in a game?"""

import logging
import sys

from rowsolver import InputError, load_words
from rowsolver.board import SCRABBLE, PlayFinder, gcg_files, read_gcg, winning_chances
from tests.support import find_list

logging.disable()
finder, late = PlayFinder(load_words(find_list("enable"))), []
for file in gcg_files(sys.argv[1:]):
    try:
        before = [turn.before for turn in read_gcg(file, SCRABBLE).turns]
    except InputError:
        continue
    late += [each for each in before if len(each.rack or "") == 7 and 3 <= each.tiles_in_bag <= 14]
advice = [{winning_chances(finder, each, top)[0] for top in (1, 10, 200)} for each in late]
print(
    f"The best move was the same for each --top in {[*map(len, advice)].count(1)} of {len(late)}."
)
