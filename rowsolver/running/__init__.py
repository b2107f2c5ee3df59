"""Other people's code in a process of its own, for `test`, `grade` and `compare`.

`Homes` makes a fresh folder and starts a `Worker` in it, which loads the hand-in and puts patterns
to it. Each answer is a string or a `Trouble`. This contains accidents; it is no sandbox.
"""
