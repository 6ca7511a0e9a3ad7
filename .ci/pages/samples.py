"""A page of every kind, with the long names and messages that strain a layout."""

import json
import subprocess
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
LONG = "regional-2027/day-two/a_rather_long_folder_name_without_any_break"
ANSWERS = ["-10", "2.5", "-2", "10", "2.25", "0", "1e3"]
CRASH = "def solve():\n    return {}['" + "a_long_key" * 9 + "']\nsolve()\n"


class Samples:
    def __init__(self, dpbatch: Path, folder: Path) -> None:
        self.dpbatch = dpbatch
        self.folder = folder

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def page(self, name: str, *arguments: str | Path) -> None:
        command = [self.dpbatch, *arguments, "--report", f"{name}.html"]
        ran = subprocess.run(command, cwd=self.folder, capture_output=True, check=False)
        if ran.returncode not in (0, 1) or not (self.folder / f"{name}.html").exists():
            raise RuntimeError(f"{command}: {ran.stderr.decode()}")

    def save(self, name: str, cases: list[dict[str, Any]], **run: Any) -> str:
        about = {**fixture("run-v1.json")["run"], "label": None, **run}
        self.write(name, json.dumps({"format_version": 2, "cases": cases, "run": about}))
        return name

    def checks(self) -> None:
        for at in range(30):
            self.write(f"{LONG}/{at}.in", ANSWERS[at % len(ANSWERS)] + "\n")
            self.write(f"{LONG}/{at}.ans", ANSWERS[at % len(ANSWERS) if at % 2 else 0] + "\n")
        self.page("check", "check", LONG, "--exec", "cat")
        self.write("late/1.in", "123456 " * 20 + "1\n")
        self.write("late/1.ans", "123456 " * 20 + "2\n")
        self.write("crash.py", CRASH)
        self.page("solutions", "check", "late", "--exec", "cat", "--exec", "python3 crash.py")
        rows = "".join(f"row-{at},2 {2 << at % 4},{at % 9}\n" for at in range(6000))
        self.write("rows.csv", "id,values,expected\n" + rows)
        self.page("sample", "check", "rows.csv")

    def timings(self) -> None:
        self.page("bench", "report", REPOSITORY / "tests/fixtures/run-v1.json")
        runs = []
        for day in range(1, 9):
            cases = [timed(at, 4.0 if day == 8 and at % 5 else 1 + day / 100) for at in range(40)]
            name = f"nightly-runs-of-the-main-branch/2027-01-0{day}.json"
            runs.append(self.save(name, cases, started=f"2027-01-0{day}T03:00:00.000Z"))
        self.page("trend", "report", *runs)
        self.page("compare", "compare", runs[0], runs[-1])

    def verify(self) -> None:
        saved = fixture("verify-v2.json")
        package = saved["run"]["packages"][0]
        model = package["solutions"][1]
        trials = [case for case in saved["cases"] if case.get("solution") == model["name"]]
        for at in range(16):
            name = f"submissions/time_limit_exceeded/quadratic_with_pruning_{at}.cpp"
            package["solutions"].append({**model, "name": name})
            saved["cases"] += [{**case, "solution": name} for case in trials]
        self.page("verify", "report", self.save("verify.json", saved["cases"], **saved["run"]))

    def grade(self, name: str, problems: list[str]) -> None:
        contestants = ["张三", "alice", "007", "Maria_de_los_Angeles_Fernandez_Gutierrez", "bob"]
        groups = ["sample", "secret/small", "secret/large"]
        marks, cases = [], []
        for row, contestant in enumerate(contestants):
            for column, problem in enumerate(problems):
                result = submission(f"{contestant}/{problem}.cpp", row * column + row // 2)
                marks.append({"contestant": contestant, "problem": problem, "result": result})
                if result:
                    cases += [trial(problem, result, *own) for own in zip(groups, result["groups"])]
        package = {"is_scored": True, "best_score": 100, "groups": groups, "solutions": [], "remarks": []}
        packages = [{**package, "name": own, "path": own, "toolchains": ["g++ 12.2"]} for own in problems]
        run = self.save(f"{name}.json", cases, command="grade", packages=packages, marks=marks)
        self.page(name, "report", run)

    def plays(self) -> None:
        self.write("road.in", "1\n80\n" + "16 8 2 4 2 16 2 8 " * 10 + "\n")
        self.page("explain-road", "explain", "road.in")
        self.write("board.in", "3\n9 -10000 10 -3 -1000000000\n-2 7 -9 -999999 0\n1 -5 -4 2 -1\n2\n1 1\n3 4\n")
        self.page("explain-board", "explain", "board.in")

    def make(self) -> list[Path]:
        self.checks()
        self.timings()
        self.verify()
        self.grade("grade", ["sum", "divisors", "shortest-path"])
        self.grade("grade-wide", [f"problem-{letter}" for letter in "abcdefghijkl"])
        self.plays()
        return sorted(self.folder.glob("*.html"))


def fixture(name: str) -> Any:
    return json.loads((REPOSITORY / "tests/fixtures" / name).read_text(encoding="utf-8"))


def timed(at: int, factor: float) -> dict[str, Any]:
    nanos = round(1000 * 1.3**at * factor)
    return {
        "source": f"{LONG}/{at}.in",
        "problem": "snake" if at % 2 else "easy2048",
        "answer": at,
        "verdict": "solved",
        "time_ns": nanos,
        "size": 10 * (at + 1) ** 3,
        "input_hash": f"{at:016x}",
        "samples_ns": [nanos * (1 + turn / 500) for turn in range(10)],
    }


def submission(name: str, kind: int) -> dict[str, Any] | None:
    outcomes = [("accepted", 100), ("time-limit", 40), ("wrong-answer", 72.5), ("compile-error", 0), None]
    if not (outcome := outcomes[kind % len(outcomes)]):
        return None
    verdict, score = outcome
    result = {"name": name, "verdict": verdict, "score": score, "expectation": "met"}
    if verdict == "compile-error":
        reason = f"{LONG}/{name}:3:5: error: 'cout' was not declared\n    3 |     cout << n;\n      |     ^~~~"
        return {**result, "reason": reason, "groups": []}
    parts = [("accepted", 0), ("accepted", 40), (verdict, score - 40)]
    return {**result, "reason": "", "groups": [{"verdict": own, "score": points} for own, points in parts]}


def trial(problem: str, result: dict[str, Any], group: str, outcome: dict[str, Any]) -> dict[str, Any]:
    return {
        "source": f"{problem}/data/{group}/1.in",
        "problem": problem,
        "solution": result["name"],
        "trial": True,
        "verdict": outcome["verdict"],
        "time_ns": 12_300_000,
        "message": "" if outcome["verdict"] == "accepted" else "line 1: found 1057, expected 1055",
    }
