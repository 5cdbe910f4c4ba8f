"""The file commands, as prompts describe them."""

USAGE = """\
In a shell, `python -m harness.artifacts COMMAND` reads and edits files without damaging them:
  show FILE...                  xlsx, docx, pptx, pdf or SQLite as text
  compare FILE FILE...          the cells or lines on which files differ
  query FILE SQL                read-only SQL on SQLite, or on a CSV as the table `data`
  page FILE.pdf N OUT.png       one page as an image
  set-cell FILE 'Sheet!B2' VALUE [CELL VALUE]... [--kind text|formula|array|date]
                                a formula needs --kind formula, and fills a range such as B2:B9
  recalculate FILE [--out COPY] compute a workbook's formulas and save their values
  replace FILE OLD NEW          in docx, pptx or plain text, keeping the formatting
  patch FILE FOLDER [--apply]   what a patch touches, and whether it applies
Edit Office files with these: saving a workbook from openpyxl or pandas drops charts and values."""
