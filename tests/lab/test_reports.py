import base64
import csv
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from kreeda.reports import Cell, Item, Page, TableWriter, plots, tables

ODD_NAMES = ["<b>bold</b> & co", r"$\notacommand$", "_quiet", "अर्जुन", "bell\x07"]


def words_of(svg):
    return {element.text for element in ElementTree.fromstring(svg).iter() if element.tag.endswith("}text")}


def test_a_page_shows_names_as_text_and_fetches_nothing():
    name = ODD_NAMES[0]
    page = Page(name, name)
    for add in (page.section, page.heading, page.paragraph, page.note, page.code):
        add(name)
    page.items([name, Item(name, name, name)], folded_under=name)
    page.table([name], [[name], [Cell(name, name)]])
    page.figure("<svg/>", name)
    html = page.html()
    assert "<b>" not in html
    assert html.count("&lt;b&gt;bold&lt;/b&gt; &amp; co") == 20
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="([^"]*)', html))
    assert base64.b64encode(b"<svg/>").decode() in html


def test_plots_show_names_as_typed():
    expected = {*ODD_NAMES[:-1], "bell\N{REPLACEMENT CHARACTER}"}
    assert expected <= words_of(plots.intervals(["a"], {name: [(2, 1, 3)] for name in ODD_NAMES}, "x", guide=2))
    assert expected <= words_of(plots.heat_table(ODD_NAMES, ["a", "b"], [[1, np.nan]] * 5, "%", centre=50))
    assert expected <= words_of(plots.lines(dict.fromkeys(ODD_NAMES, ([0, 1], [1, 2])), "x", "y"))


def test_a_scale_of_percentages_has_no_negative_ones():
    words = words_of(plots.heat_table(["a"], ["b", "c"], [[9, 75]], "%", centre=25))
    assert "0" in words
    assert not any(word.startswith(("-", "−")) for word in words)


def test_small_differences_do_not_fill_the_scale_and_a_cell_shows_its_count():
    words = words_of(plots.heat_table(["a"], ["b", "c"], [[42, 58]], "%", centre=50, counts=[[12, 1200]]))
    assert {"0", "100", "42%", "of 12", "58%", "of 1,200"} <= words


def test_csv_holds_no_formula_and_parquet_holds_the_names_unchanged(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "ROWS_PER_GROUP", 8)
    names = ["=1+1", "+a", "-a", "@a", " =a", 'a,"b"=', "अर्जुन"]
    with TableWriter(tmp_path / "games") as writer:
        for _ in range(3):
            writer.write({"=name": names, "score": np.full(7, -1)})
    with (tmp_path / "games.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=name", "score"]
    assert rows == [[name, "-1"] for name in ["'=1+1", "'+a", "'-a", "'@a", "' =a", 'a,"b"=', "अर्जुन"]] * 3
    assert pd.read_parquet(tmp_path / "games.parquet")["=name"].tolist() == names * 3


def test_a_failed_write_leaves_the_old_tables(tmp_path):
    def write(value):
        with TableWriter(tmp_path / "games") as writer:
            writer.write({"a": [value]})
            writer.write({"a": [1 // value]})

    write(1)
    with pytest.raises(ZeroDivisionError):
        write(0)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["games.csv", "games.parquet"]
    assert pd.read_parquet(tmp_path / "games.parquet")["a"].tolist() == [1, 1]
