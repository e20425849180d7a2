"""A workbook with every kind of merged cell."""

from tests.formats.samples.sheets import xlsx


def regional_sales(shops):
    """Shop N is in sheet row N + 4. One label and one amount are merged over all the shops."""
    rows = [
        ["Sales by shop"],
        ["Unit: USD thousand"],
        ["Region", "Shop", 2024, None, "Budget"],
        [None, None, "H1", "H2"],
        *(["North", f"Shop {n}", 100 + n, 200 + n, 50000] for n in range(1, shops + 1)),
        ["South", "Harbour", 7, 8, 900],
    ]
    last = shops + 4
    merged = ("A1:E1", "A2:E2", "A3:A4", "B3:B4", "C3:D3", "E3:E4", f"A5:A{last}", f"E5:E{last}")
    return xlsx({"Sales": rows}, lambda sheet: [*map(sheet.merge_cells, merged)])
