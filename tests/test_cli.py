import csv
import json
import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest

from inlier.cli.app import COMMANDS, with_command, with_wildcards_filled
from inlier.cli.main import main
from inlier.resources import FOLDER
from samples import OTHER_VIEW, crop, fill, jpeg, photo, save, write_pages


@pytest.fixture
def inlier(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["inlier", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        return (
            stopped.value.code,
            [json.loads(line) for line in out.splitlines()] if "--json" in arguments else out,
            err,
        )

    return run


@pytest.fixture
def query(tmp_path):
    return save(crop(photo("coffee"), 0.3), tmp_path / "asked" / "crop.jpg")


def test_index_then_status(inlier, tmp_path, query, quick):
    (query.parent / "bad.png").write_bytes(b"junk")
    code, out, err = inlier("index", query.parent, "--workers", 1)
    assert (code, out) == (0, "")
    assert "bad.png: it is not a picture" in err
    _, (state,), _ = inlier("status", "--json")
    assert (state["photos"], state["folders"][0]["path"], state["folders"][0]["online"]) == (1, str(query.parent), True)
    assert state["bytes_on_disk"] > 0
    assert [Path(item["path"]).name for item in state["skipped"]] == ["bad.png"]
    query.parent.rename(tmp_path / "away")
    assert f"offline   {query.parent}" in inlier("status")[1]


def test_search_prints_a_line_for_each_query(inlier, indexed, album, query):
    code, (found, failed), _ = inlier(
        "search", query, "missing.jpg", "--top", 3, "--json", "--library", indexed.location
    )
    assert code == 0
    assert [(m["verdict"], m["verified"]) for m in found["matches"]] == [("same photo", True)] + [
        ("similar", False)
    ] * 2
    best = found["matches"][0]
    assert (best["path"], best["width"], best["height"], best["mirrored"]) == (
        str(album / "coffee.jpg"),
        600,
        400,
        False,
    )
    assert failed.keys() == {"query", "error"}
    assert "a crop of 30%" in inlier("--library", indexed.location, "search", query)[1]


def test_folder_is_looked_up_into_a_table(inlier, indexed, query, monkeypatch):
    monkeypatch.chdir(query.parent)
    save(photo("retina.jpg"), query.parent / "unknown.jpg")
    Path("=bad.jpg").touch()
    inlier("search", "=bad.jpg", ".", "--csv", "table.csv", "--library", indexed.location)
    rows = list(csv.DictReader(Path("table.csv").read_text("utf-8-sig").splitlines()))
    assert [row["outcome"] for row in rows] == ["unreadable", "unreadable", "matched", "not found"]
    assert rows[0]["query"] == "'=bad.jpg"


@pytest.mark.skipif(sys.platform != "linux", reason="needs arbitrary file names")
def test_undecodable_name_survives_json_text_and_csv(inlier, tmp_path, quick):
    path = save(photo("cat"), tmp_path / "odd" / os.fsdecode(b"caf\xe9\x1b.jpg"))
    inlier("index", path.parent)
    assert inlier("search", path, "--json")[1][0]["matches"][0]["path"] == str(path)
    assert r"caf\xe9\x1b.jpg" in inlier("search", path)[1]
    inlier("search", path, "--csv", tmp_path / "out.csv")
    assert r"caf\xe9" in (tmp_path / "out.csv").read_text("utf-8")


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has names in UTF-16")
def test_name_with_half_an_emoji_is_printed(inlier):
    assert r"cut \xed\xa0\xbd.jpg can't be read" in inlier("search", "cut \ud83d.jpg")[2]


@pytest.mark.skipif(sys.platform != "linux", reason="needs arbitrary file names")
@pytest.mark.parametrize("control", ["\n", "\r", "\x1b[1A", "\x85", "\u2028", "\u202e"])
def test_a_name_cannot_forge_a_line(inlier, tmp_path, quick, control):
    folder = tmp_path / f"odd{control}spare"
    for name in ("a", "b"):
        path = save(photo("cat"), folder / f"{name}{control}spare.jpg")
    (folder / f"bad{control}spare.jpg").touch()
    commands = ["index", folder], ["status"], ["duplicates"], ["search", path], ["search", path, "--csv", path]
    for command in (*commands, ["index", folder / "missing"], ["evaluate", folder]):
        printed = "".join(inlier(*command)[1:])
        assert "odd" in printed and f"odd{control}" not in printed


@pytest.mark.parametrize("command", [["duplicates"], ["search", "missing.jpg"]])
def test_csv_replaces_only_a_table(inlier, indexed, tmp_path, command):
    files = {"notes.txt": b"Dear all, hello", "photo.csv": jpeg(photo("cat")), "old.csv": b"a,b", "empty": b""}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
        code, _, err = inlier(*command, "--csv", tmp_path / name, "--library", indexed.location)
        refused = name in ("notes.txt", "photo.csv")
        assert (code == 2, "not a CSV file" in err, (tmp_path / name).read_bytes() == data) == (refused,) * 3
    assert inlier(*command, "--csv", tmp_path / "empty", "--library", indexed.location)[0] != 2


@pytest.mark.parametrize(
    ("table", "alter"),
    [
        ("vocabulary.leaves", lambda table: table[..., :32]),
        ("vocabulary.branches", lambda table: table[:5]),
        ("ternary.low", lambda table: table[:100]),
        ("mixture.means", lambda table: table * np.nan),
        ("mixture.deviations", lambda table: 0 * table),
        ("ranker", lambda text: text.item().replace(b"reranking", b"ranking")),
        ("ranker", lambda text: text.item().replace(b'"bias": ', b'"bias": NaN, "was": ')),
        ("format", lambda _: np.array("one")),
    ],
)
def test_altered_model_is_refused(inlier, tmp_path, table, alter):
    with np.load(FOLDER / "model.npz") as arrays:
        np.savez(tmp_path / "model.npz", **{**arrays, table: alter(arrays[table])})
    code, _, err = inlier("index", "--model", tmp_path / "model.npz")
    assert code == 1 and "`inlier train` wrote" in err


def test_match_draws_but_never_over_a_photo(inlier, album, query, tmp_path):
    for _ in range(2):
        code, (result,), _ = inlier("match", query, album / "coffee.jpg", "--json", "--draw", tmp_path / "lines.png")
        assert (code, result["verdict"]) == (0, "same photo")
    assert result["homography"][0] == pytest.approx([1, 0, 136], abs=0.6)
    assert inlier("match", query, album / "cat.jpg", "--json")[1][0]["homography"] is None
    before = save(photo("cat"), tmp_path / "mine.png").read_bytes()
    assert inlier("match", query, query, "--draw", tmp_path / "mine.png")[0] == 1
    assert (tmp_path / "mine.png").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["index", "nowhere"], 1, "is not a folder"),
        (["search", "nothing.jpg"], 1, "nothing.jpg can't be read"),
        (["search", "a.jpg", "--region", "1,2,3"], 2, "left, top, width and height"),
        (["search", "a.jpg", "--top", "0"], 2, "--top"),
        (["search", "a.jpg", "--csv", "b.jpg"], 2, "picture's name"),
        (["status", "--library", "typo"], 1, "no library at"),
        (["remove", "unknown"], 1, "not one of the library's folders"),
        (["serach"], 2, "No such command"),
    ],
)
def test_mistakes_get_a_message_and_a_status(inlier, tmp_path, monkeypatch, arguments, code, message):
    monkeypatch.chdir(tmp_path)
    status, _, err = inlier(*arguments)
    assert status == code
    assert message in err


@pytest.mark.parametrize("arguments", [[], ["photo.jpg"], ["--library", "dir"], ["--library=dir", "a.png"]])
def test_no_command_means_the_window(arguments):
    assert with_command(arguments) == ["window", *arguments]


def test_wildcards_are_filled_as_a_shell_would(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.jpg", "a [1].jpg", "c.png"):
        (tmp_path / name).touch()
    typed = ["search", "*.jpg", "a [1].*", "*.gif"]
    assert with_wildcards_filled(typed) == ["search", "a [1].jpg", "b.jpg", "a [1].jpg", "*.gif"]


def test_version(inlier):
    assert inlier("--version")[:2] == (0, f"Inlier {metadata.version('inlier')}\n")


@pytest.mark.parametrize("arguments", [["--help"], ["status", "--library", "."]])
def test_light_commands_import_neither_qt_nor_numba(tmp_path, arguments):
    command = [sys.executable, "-X", "importtime", Path(__file__).parents[1] / "main.py", *arguments]
    imports = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert " typer" in imports
    assert "numba" not in imports
    assert "PySide6" not in imports


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_documented(name):
    assert COMMANDS[name].__doc__
    assert f"`inlier {name}" in (Path(__file__).parents[1] / "docs" / "command-line.md").read_text("utf-8")


def test_descriptor_file_stands_in_for_its_picture(inlier, indexed, query, tmp_path):
    sent = tmp_path / "sent.bin"
    assert inlier("describe", query, "--size", "2k", "-o", sent)[0] == 0
    assert sent.stat().st_size <= 2048
    assert inlier("match", sent, query, "--json")[1][0]["verified"]
    best = inlier("search", sent, "--json", "--library", indexed.location)[1][0]["matches"][0]
    assert (Path(best["path"]).stem, best["verified"]) == ("coffee", True)
    before = query.read_bytes()
    assert inlier("describe", query, "-o", query)[0] == 1
    assert query.read_bytes() == before


def test_duplicates_and_topics(inlier, album, tmp_path, quick):
    copy = save(photo("cat").resize((300, 200)), tmp_path / "more" / "small.jpg")
    inlier("index", album, copy.parent)
    (group,) = inlier("duplicates", "--json")[1]
    assert (group["keep"], group["remove"], len(group["files"])) == (str(album / "cat.jpg"), [str(copy)], 2)
    assert inlier("topics", "learn", "--count", 6)[0] == 0
    assert inlier("topics", "list", "--json")[1] == []
    for share in (0.9, 0.8):
        save(crop(photo("cat"), share), copy.with_stem(f"crop {share}"))
    inlier("index")
    (topic,) = inlier("topics", "list", "--json", "--top", 9)[1]
    assert inlier("topics", "rename", topic["topic"], "Chelsea")[0] == 0
    assert inlier("topics", "list", "--top", 0)[1].strip() == f"Topic {topic['topic']} (Chelsea): 4 photos"
    text = inlier("topics", "signature", copy)[1]
    assert Path(inlier("topics", "search", text, "--json")[1][0]["matches"][0]["path"]) in map(Path, topic["photos"])


def test_pages_in_results_and_the_switch_for_pdfs(inlier, tmp_path, query, quick):
    book = write_pages(tmp_path / "photos" / "book.pdf", [photo("cat"), photo("coffee")])
    inlier("index", book.parent)
    found = inlier("search", query, "--json")[1][0]["matches"][0]
    assert (found["page"], found["time"], found["query_page"]) == (2, None, None)
    assert "book.pdf, page 2" in inlier("search", query)[1]
    assert inlier("match", query, book, "--draw", tmp_path / "both.png")[1].startswith("same photo, page 2: ")
    assert inlier("disable", "pdfs", "--json")[1] == [{"feature": "pdfs", "enabled": False}]
    inlier("index")
    assert "Not indexed: 1 .pdf" in inlier("status")[1]


@pytest.fixture
def photos(inlier, tmp_path, quick):
    fill(tmp_path / "photos", ["cat", "coffee", "motorcycle"])
    save(photo(OTHER_VIEW), tmp_path / "photos" / "other view.jpg")
    inlier("index", tmp_path / "photos")
    return tmp_path / "photos"


def test_album_commands(inlier, photos, tmp_path):
    inlier("album", "add", "Bikes", photos / "motorcycle.jpg", photos / "cat.jpg")
    inlier("album", "remove", "bikes", photos / "cat.jpg")
    _, (more,), _ = inlier("album", "more", "Bikes", "--add", "--json")
    inlier("album", "rename", "Bikes", "=Machines")
    assert inlier("album", "list", "--json")[1] == [{"name": "=Machines", "photos": 2}]
    assert inlier("album", "show", "=Machines")[1].splitlines() == [str(photos / "motorcycle.jpg"), more["path"]]
    assert len(inlier("album", "copy", "=Machines", tmp_path / "out", "--json")[1][0]["copied"]) == 2
    assert "not one of the library's photos" in inlier("album", "add", "Other", tmp_path / "out")[2]
    inlier("album", "delete", "=Machines")
    code, _, problem = inlier("album", "show", "=Machines")
    assert code == 1 and "There is no album" in problem


def test_review_commands(inlier, photos, query, tmp_path):
    assert "Matched: 1," in inlier("review", "new", query.parent)[2]
    inlier("review", "reject", "asked", query, photos / "coffee.jpg")
    _, (searched,), _ = inlier("search", query, "--json")
    assert (searched["outcome"], searched["matches"][0]["decision"]) == ("not found", "rejected")
    inlier("review", "accept", "asked", query, photos / "cat.jpg")
    inlier("review", "show", "asked", "--csv", tmp_path / "out.csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [Path(row["path"]).name for row in rows if row["decision"]] == ["cat.jpg", "coffee.jpg"]
    inlier("review", "none", "asked", query)
    assert inlier("review", "show", "asked", "--json")[1][0]["confirmed_none"]
    inlier("review", "clear", "asked", query)
    assert "0 of 1 decided" in inlier("review", "resume", "asked")[2]
    assert "is not in the review" in inlier("review", "none", "asked", photos / "cat.jpg")[2]
