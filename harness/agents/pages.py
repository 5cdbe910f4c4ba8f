"""Long text in pages, so that nothing is cut without saying so."""


def pages(text: str, size: int) -> list[str]:
    """Pieces of at most `size` characters that join up to the text, ending at lines if they can."""
    pieces, start = [], 0
    while len(text) - start > size:
        end = text.rfind("\n", start + size // 2, start + size) + 1 or start + size
        pieces.append(text[start:end])
        start = end
    return [*pieces, text[start:]]


def page_of(text: str, number: int, size: int, tool: str) -> str:
    """One page, counted from 1, and how to get the next."""
    pieces = pages(text, size)
    if number > len(pieces):
        return f"There is no page {number}: the last is {len(pieces)}."
    if len(pieces) == 1:
        return text
    more = f" For more, call {tool} and ask for page {number + 1}." if number < len(pieces) else ""
    return f"{pieces[number - 1]}\n[Page {number} of {len(pieces)}.{more}]"
