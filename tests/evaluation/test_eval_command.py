import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from app.bundle import bundled
from app.errors import InvalidInput
from app.evaluation.dataset import load_dataset
from app.evaluation.runner import choose_strategies


def test_the_examples_are_compared_without_touching_the_library(tmp_path):
    library = {
        "MULU_DATA_DIR": str(tmp_path / "library"),
        "MULU_DATABASE_URL": "postgresql://@/unused?host=/nowhere",
    }
    command = [
        "eval",
        "--strategy",
        "flat,bm25",
        "--strategy",
        "hybrid",
        "--json",
        "--chart",
        "c.svg",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "app.cli", *command],
        env=os.environ | library,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["questions"] == len(load_dataset(bundled("examples")).questions) >= 20
    assert report["unlocated"] == []
    recall = {
        name: found["metrics"]["budget_recall"]["mean"]
        for name, found in report["strategies"].items()
    }
    assert recall["hybrid"] > recall["bm25"] > 0.4 and recall["flat"] > 0.4
    assert set(report["strategies"]["hybrid"]["by_difficulty"]) == {"easy", "medium", "hard"}
    assert "hybrid" in "".join(ElementTree.parse(tmp_path / "c.svg").getroot().itertext())
    assert not (tmp_path / "library").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{broken", "line 2:.*JSON"),
        ('{"question": "q"}', "line 2: give a question, and evidence"),
        ('{"question": "q", "evidence": [{"document": "b.md", "page": 1}]}', "no document b.md"),
        ('{"sections": ["A"]}', "line 2: question"),
    ],
)
def test_a_bad_question_is_named_by_its_line(tmp_path, line, cause):
    (tmp_path / "a.md").write_text("# A")
    (tmp_path / "questions.jsonl").write_text(
        '{"question": "q", "sections": ["A"]}\r\n' + line, "utf-8-sig"
    )
    with pytest.raises(InvalidInput, match=cause):
        load_dataset(tmp_path)


def test_strategies_follow_the_models_that_are_configured():
    assert choose_strategies([], vectors=False, chat=False) == [
        "bm25",
        "hybrid",
        "rerank",
        "best_first",
        "mcts",
    ]
    with pytest.raises(InvalidInput, match="MULU_LLM_MODEL"):
        choose_strategies(["llm"], vectors=True, chat=False)
