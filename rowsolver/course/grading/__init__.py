"""Grading a class, from the download to the upload file.

A mark follows from the downloads, the roster, the instructor's sheet and the settings. Every `run`
works it out afresh, in these steps:

1. `finding` sorts the downloads into *submissions*, by the names that the learning `systems` give
   them. It adds those whose download is gone, and lets late work replace earlier work.
2. `students` gives each submission to an entry of the `roster`, by its clues and by the sheet of
   `decisions`. What those do not settle is a *doubt*, which holds back that student's mark.
3. Each student's hand-in plays the rounds, unless its answers are `saved` already.
4. `ranking` turns the totals into marks.
5. `reports` and `gradebook` write them down for the instructor, the students and the system.
"""
