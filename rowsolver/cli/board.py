from rowsolver.cli.arguments import new_app

app = new_app("The full board.", "board")
