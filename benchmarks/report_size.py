"""Measures the size of the report for 20,000 files, and its speed in Chromium, against their limits.

Usage: python -m benchmarks.report_size [TREE | REPORT.html]
"""

import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from string import ascii_lowercase

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.cost import cost_of

FILES, PACKAGES, METHODS, FIXES, FILES_PER_FIX = 20_000, 1_500, 7, 10_000, 4
MAX_BYTES, MAX_SECONDS_TO_OPEN, MAX_SECONDS_TO_ANSWER = 15e6, 1.5, 0.2

# What to click or type into, the text to type, and what shows that it is done.
STEPS = {
    "zoom in": [".tile.folder", "", "body"],
    "plan 10 days": ["[name=budget]", "10", "body"],
    "plan all of the code": ["[name=budget]", "9999", "body"],
    "sort files by name": ["#rows th:nth-child(2) button", "", "body"],
    "list methods, by name": ["#levels button", "", "body"],
    "sort methods by lines": ["#rows th:nth-child(4) button", "", "body"],
    "search": ["#search", "ab", "body"],
    "open a file": [".leaders button.name", "", "#drawer h2"],
}
# This runs in the page, so the driver's delays are not counted. With no selector, it times the loading of the page.
_TIMED = """async ([selector, text, until]) => {
    const started = selector ? performance.now() : 0;
    const target = selector && document.querySelector(selector);
    if (text) Object.assign(target, { value: text }).dispatchEvent(new Event("input", { bubbles: true }));
    else if (target) target.click();
    while (!document.querySelector(until)) await new Promise(done => setTimeout(done, 5));
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - started;
}"""


def generated_history() -> Iterator[str]:
    """Yields commits for `git fast-import`. Names are random words, so the page compresses like a real one."""
    chance = random.Random(0)
    words = ["".join(chance.choices(ascii_lowercase, k=chance.randint(5, 9))) for _ in range(5_000)]

    def name(count: int) -> str:
        return "".join(word.capitalize() for word in chance.sample(words, count))

    packages = [f"org.example.{words[at % 40]}.{name(1).lower()}x.{name(1).lower()}x" for at in range(PACKAGES)]
    classes = [f"{chance.choice(packages)}.{name(3)}" for _ in range(FILES)]

    def method() -> str:
        tests = "".join(f"        if (n > {at}) n--;\n" for at in range(int(chance.expovariate(0.7))))
        head = f"    synchronized Object get{name(2)}(int n) {{\n"
        return f"{head}{tests}        return new {chance.choice(classes)}();\n    }}\n"

    bodies = {each: "".join(method() for _ in range(METHODS)) for each in classes}

    def commit(number: int, message: str, changed: list[str]) -> str:
        text = f"commit refs/heads/main\ncommitter a <a@example.com> {1_700_000_000 + number} +0000\n"
        text += f"data {len(message)}\n{message}\n"
        for each in changed:
            package, _, own = each.rpartition(".")
            source = f"package {package};\npublic class {own} {{\n    int version = {number};\n{bodies[each]}}}\n"
            path = f"{package.split('.')[2]}/src/main/java/{each.replace('.', '/')}.java"
            text += f"M 100644 inline {path}\ndata {len(source)}\n{source}\n"
        return text

    yield commit(0, "Import", classes)
    for number in range(1, FIXES + 1):
        yield commit(number, f"Fix {' '.join(chance.sample(words, 8))}", chance.sample(classes, FILES_PER_FIX))


def generated_tree(folder: Path) -> Path:
    """Creates a bare repository with the generated history, and returns its folder."""
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", folder], check=True)
    subprocess.run(
        ["git", "-C", folder, "fast-import", "--quiet"], input="".join(generated_history()).encode(), check=True
    )
    return folder


def browser_cpu() -> float:
    """Returns the CPU seconds that the browser's processes have used so far."""
    own = (each for each in psutil.Process().children(recursive=True) if "chrom" in each.name())
    return sum(sum(each.cpu_times()[:2]) for each in own)


def seconds_in_browser(report: Path) -> dict[str, tuple[float, float]]:
    """Returns the wall time and CPU time of each step. A step lasts until its result has been painted."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.wait_for_timeout(5000)  # for the browser's own start

        def opening() -> float:
            page.goto(report.resolve().as_uri())
            return float(page.evaluate(_TIMED, ["", "", "#found:not(:empty)"]))

        def timed(step: Callable[[], float]) -> tuple[float, float]:
            cpu = browser_cpu()
            return step() / 1000, browser_cpu() - cpu

        return {"open": timed(opening)} | {
            name: timed(partial(page.evaluate, _TIMED, step)) for name, step in STEPS.items()
        }


def main() -> None:
    """Prints the size and the times, and exits with 1 if one is over its limit."""
    with tempfile.TemporaryDirectory() as folder:
        report = source = Path(sys.argv[1]) if len(sys.argv) > 1 else generated_tree(Path(folder, "tree"))
        if source.suffix != ".html":
            report = Path(folder, "report.html")
            command = [Path(sys.executable).with_name("faultrank"), "rank", source, "--report", report]
            cost = cost_of(list(map(str, command)), {"FAULTRANK_CACHE": str(Path(folder, "cache"))})
            if cost.exit_code:
                sys.exit(cost.errors)
            print(f"{cost.errors}rank: {cost.wall:.0f} s, {cost.cpu:.0f} s of CPU")
        size, seconds = report.stat().st_size, seconds_in_browser(report)
    print(f"size: {size / 1e6:.1f} MB")
    for step, (wall, cpu) in seconds.items():
        print(f"{step}: {wall:.2f} s, {cpu:.2f} s of CPU")
    to_open, *to_answer = (wall for wall, _ in seconds.values())
    sys.exit(size > MAX_BYTES or to_open > MAX_SECONDS_TO_OPEN or max(to_answer) > MAX_SECONDS_TO_ANSWER)


if __name__ == "__main__":
    main()
