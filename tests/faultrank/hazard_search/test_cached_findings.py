"""After any series of edits, the cache gives the findings of a cold run."""

import random

import pytest
from pandas.testing import assert_frame_equal

import faultrank
from tests.support import write_tree
from tests.support.hazards import LEAKS, STOCK

# Whether each of these files has a hazard depends on what another file declares.
USERS = {
    "Stock.java": STOCK.replace("Map<String, Integer> counts = new HashMap<>", "Items counts = new Items"),
    "Loader.java": LEAKS["Loader.java"].replace("InputStream in = new FileInputStream", "Feed in = new Feed")
    % ("", ""),
    "loader.cpp": '#include "all.h"\n' + LEAKS["loader.cpp"].replace("item->size", "0") % ("", "DONE(item);"),
}
# For each user: that file, and its safe and its unsafe text. The user reaches it only through one of BETWEEN.
DECLARING = {
    "Stock.java": (
        "Table.java",
        "class Table extends java.util.concurrent.ConcurrentHashMap<String, Integer> { }",
        "class Table extends java.util.HashMap<String, Integer> { }",
    ),
    "Loader.java": (
        "Origin.java",
        "class Origin extends java.io.ByteArrayInputStream { Origin(java.io.File f) { super(null); } }",
        "class Origin extends java.io.FileInputStream { Origin(java.io.File f) { super(f); } }",
    ),
    "loader.cpp": ("done.h", "#define DONE(item) delete item\n", "#define DONE(item) item->size = 0\n"),
}
BETWEEN = {
    "Items.java": "class Items extends Table { }",
    "Feed.java": "class Feed extends Origin { Feed(java.io.File f) { super(f); } }",
    "all.h": '#include "done.h"\n',
}


@pytest.mark.parametrize("seed", range(2))
def test_cached_findings_follow_any_series_of_edits(tmp_path, seed):
    chance = random.Random(seed)
    is_unsafe, paths = dict.fromkeys(USERS, bool(seed)), {user: user for user in USERS}
    write_tree(tmp_path, USERS | BETWEEN)
    edits = [(user, edit) for user in USERS for edit in ("declare", chance.choice(["shift", "rename"]))]
    for user, edit in [("", ""), *chance.sample(edits, len(edits))]:
        if edit == "declare":
            is_unsafe[user] = not is_unsafe[user]
        elif edit == "shift":
            write_tree(tmp_path, {paths[user]: "\n" * chance.randint(1, 9) + USERS[user]})
        elif edit == "rename":
            paths[user] = (tmp_path / user).rename(tmp_path / f"Moved{user}").name
        write_tree(tmp_path, {name: texts[is_unsafe[each]] for each, (name, *texts) in DECLARING.items()})
        cached = faultrank.hazards(tmp_path, jobs=1)
        assert sorted(cached["file"]) == sorted(paths[each] for each in USERS if is_unsafe[each])
        assert_frame_equal(cached, faultrank.hazards(tmp_path, jobs=1, cache=False))
