"""Grading a class, from the download to the upload file.

A mark follows from the downloads, the roster, the instructor's sheet and the settings. Every run
works it out afresh, in these steps:

1. `finding` sorts the downloads into *submissions*, by the names that the `systems` give them.
2. `work` adds the submissions whose download is gone, and lets late work replace earlier work.
3. `students` gives each submission to an entry of the `roster`, by its `clues` and the sheet of
   `decisions`. What those do not settle is a *doubt*, which holds back that student's mark.
4. `run` has each hand-in answer the rounds, unless its answers are `saved` already.
5. `ranking` turns totals into marks. `records`, `gradebook` and `feedback` write them down, and
   the `account` tells the instructor what is still open.
"""
