"""The manual's example runs, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from samples import crop, fill, photo, save

ROOT = Path(__file__).parents[1]


def test_python_example_finds_the_crop(tmp_path, monkeypatch, capsys, quick):
    monkeypatch.chdir(tmp_path)
    fill(tmp_path / "photos", ["coffee", "cat"])
    save(crop(photo("coffee"), 0.3), tmp_path / "crop.jpg")
    exec(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL)[0], {})
    assert "coffee.jpg same photo a crop of 30%" in capsys.readouterr().out


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text("utf-8").lower()
