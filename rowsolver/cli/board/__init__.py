"""rowsolver board. Each command imports the board package itself, so that --help is instant."""

from rowsolver.cli.arguments import new_app
from rowsolver.cli.board import games, plays

app = new_app("Plays and games on the full 15x15 board.", "board best empty AGLNOOZ")
app.command()(plays.best)
app.command()(plays.score)
app.command()(games.play)
