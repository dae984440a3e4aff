"""The manual's example runs, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from inlier.engine import api
from samples import crop, fill, photo, save

ROOT = Path(__file__).parents[1]


def test_python_example_finds_the_crop(tmp_path, monkeypatch, capsys, quick):
    monkeypatch.chdir(tmp_path)
    fill(tmp_path / "photos", ["coffee", "cat"])
    save(crop(photo("coffee"), 0.3), tmp_path / "crop.jpg")
    exec(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL)[0], {})
    assert "coffee.jpg same photo a crop of 30%" in capsys.readouterr().out


def test_every_name_in_the_api_reference_exists(library):
    text = re.sub(r"```.*?```", "", (ROOT / "docs" / "python.md").read_text("utf-8"), flags=re.DOTALL)
    owners = api, library, library.topics, library.albums, library.reviews, api.Review, api.PhotoList, api.Control
    calls, classes = re.findall(r"[`.](\w+)\(", text), re.findall(r"`([A-Z][a-z]\w+)`", text)
    missing = {name for name in calls + classes if not any(hasattr(owner, name) for owner in owners)}
    assert missing == {"move", "Path"}  # a parameter, and pathlib's


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text("utf-8").lower()
