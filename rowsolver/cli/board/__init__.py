"""rowsolver board. Each command imports the board package itself, so that --help is instant."""

from rowsolver.cli.arguments import new_app
from rowsolver.cli.board import best, endgame, games, review, score

app = new_app("Plays and games on the full 15x15 board.", "board best empty AGLNOOZ")
app.command()(best.best)
app.command()(score.score)
app.command()(games.play)
app.command()(review.review)
app.command()(endgame.endgame)
