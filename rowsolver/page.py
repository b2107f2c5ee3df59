"""The frame that the HTML pages share. They are self-contained: no scripts, fonts or links."""

from html import escape

_STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; color: #22272e; background: #fbfaf7;
       max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: .2rem } h2 { margin: 2.2rem 0 .3rem; font-size: 1.2rem }
p { color: #59616b; margin: .2rem 0 .8rem; overflow-wrap: anywhere }
table.list { border-collapse: collapse; font-variant-numeric: tabular-nums }
table.list th, table.list td { padding: .15rem 1.2rem .15rem 0; text-align: left }
table.list th { border-bottom: 1px solid #c9c5ba }
"""


def page(title: str, body: str, style: str = "") -> str:
    """A whole document. `title` is text; `body` is HTML."""
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{_STYLE}{style}</style>\n"
        f"<h1>{escape(title)}</h1>\n{body}\n</html>\n"
    )
