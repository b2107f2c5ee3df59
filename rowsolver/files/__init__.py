"""Reading files as people save them, and writing them so that nothing is lost.

Reading goes in layers. text.py turns any file into text, with workbooks.py for Excel's. tables.py
finds the rows and columns in that text. On those stand the readers of each kind of file:

    alphabets.py      The alphabets that have names, and a user's own table of letters.
    pattern_files.py  Patterns, which are read only as they are needed.
    word_files.py     Word lists in their many forms. Each becomes a `WordList`, of wordlist.py.
    catalog.py        The word lists that have names: those that we ship, and those that we fetch.
    user_code.py      A function from the user's own Python file.

All writing goes through writing.py. On it, records.py streams a long job's rows, with parquet.py.

Beside those, bundled.py knows where our own data files are, and columns.py words tables and figures
for messages.
"""
