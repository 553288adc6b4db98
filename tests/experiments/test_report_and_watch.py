"""`gluerl report` and `gluerl watch`, as a user runs them."""

import csv
import io
import sys
from base64 import b64decode
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence

from gluerl import load, run, save
from gluerl.agents import SarsaLambda
from gluerl.environments import MountainCar
from gluerl.experiments.cli import main
from gluerl.experiments.cli.plugins import build
from support.written_results import one_run, written

ODD = "=<script>alert(1)</script> $x^$ 学"


@pytest.fixture
def gluerl(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def command(line, status=0):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        printed = "".join(capsys.readouterr())
        assert stop.value.code == status, printed
        return printed

    return command


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))
        self.files = [b64decode(each.partition(",")[2]) for each in self.addresses]

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += f"{data}|"


def two_agents():
    runs = [
        one_run([10 * k + seed + gain] * 2, agent=agent, parameters={"k": k}, seed=seed)
        for agent, gain in (("A", 0), (ODD, 1))
        for k in (1, 2)
        for seed in range(4)
    ]
    runs[0] |= {"status": "failed", "error": "<img src=x>"}
    return written(Path("study"), runs, episodes=2)


def test_the_report_stands_alone_counts_every_run_and_keeps_labels_as_text(gluerl):
    two_agents()
    assert gluerl("report study") == "Wrote study.html\n"
    page = Page("study.html")
    assert "script" not in page.tags
    assert all(address.startswith("data:") for address in page.addresses)
    for expected in ("16 runs of 4 settings: 1 failed", "<img src=x>", f"{ODD}, k = 2|23.50|", f"{ODD} − A|1.000|"):
        assert expected in page.text
    *pictures, table = page.files
    texts = [" ".join(ElementTree.fromstring(each).itertext()) for each in pictures]
    assert sum("1 failed" in text for text in texts) == sum(ODD in text for text in texts) == 2
    rows = [
        (row["agent"], row["mean"], row["failed"]) for row in csv.DictReader(io.StringIO(table.decode("utf-8-sig")))
    ]
    assert rows == [(f"'{ODD}", "22.5", "0"), ("A", "21.5", "0"), (f"'{ODD}", "12.5", "0"), ("A", "", "1")]


def test_the_report_names_a_damaged_file_and_takes_measurements_and_single_runs(gluerl):
    run = one_run([1, 2], loss=[4, 2], table=np.eye(2), measurement_episodes=[1, 2], measurement_steps=[1, 2])
    written(Path("study"), [run], ["loss", "table"], episodes=2, every_episodes=1)
    damaged = Path("study", f"runs-0-{'0' * 20}.parquet")
    damaged.write_text("?")
    assert f"Warning: {damaged} is damaged" in gluerl("report study --out pages/a.html --last 1")
    text = Page("pages/a.html").text
    assert f"{damaged.name} is damaged" in text
    assert "World: loss, mean over the last 1 episode|The lowest" in text
    assert "2.000|1|0|0" in text


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("report nowhere", "nowhere"),
        ("report study --out a.pdf", ".html"),
        ("report study --metric total", "total_reward"),
        ("report study --stopped drop", "void, omit or a number"),
        ("report study --first 3", "lasted 2 episodes"),
        ("watch random-agent mountain-car --out a.png", ".gif"),
        ("watch random-agent mountain-car --frames 1", "frames must be"),
        ("watch lost.agent mountain-car", "lost.agent"),
        ("watch lost.agent mountain-car -a alpha=1", "Leave out -a"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(gluerl, line, words):
    two_agents()
    printed = gluerl(line, status=1)
    assert printed.startswith("Error: ")
    assert words in printed
    assert printed.count("\n") == 1
    assert [path.name for path in Path().iterdir()] == ["study"]


def test_watching_a_saved_agent_or_training_it_first_shows_its_greedy_episode(gluerl):
    agent, car = SarsaLambda(), MountainCar()
    run(agent, car, episodes=20, max_episode_steps=1000, compile=False)
    save(agent, "car.agent")
    for line, world in (("car.agent", MountainCar()), ("sarsa-lambda --episodes 20 --no-compile", car)):
        expected = run(load("car.agent"), world, episodes=1, max_episode_steps=1000, learn=False, compile=False)
        assert f": {expected.steps:,} steps" in gluerl(f"watch {line} mountain-car --frames 4")
    with Image.open("episode.gif") as gif:
        trail = [
            (np.ptp(np.asarray(frame.convert("RGB")), axis=2) > 100).sum() for frame in ImageSequence.Iterator(gif)
        ]
    assert len(trail) == 4
    assert trail[0] < trail[1] < trail[3]


def test_a_saved_agent_of_ones_own_in_a_world_that_cannot_draw(gluerl):
    Path("watched.py").write_text(
        "from gluerl import Discrete, TaskSpec\n"
        "class Line:\n"
        "    def env_init(self, rng): return TaskSpec(Discrete(7), Discrete(4))\n"
        "    def env_start(self): self.x = 0; return 0\n"
        "    def env_step(self, action): self.x += action; return -1.0, self.x, self.x == 6\n"
        "class Walker:\n"
        "    def __init__(self, stride=1): self.stride = stride\n"
        "    def agent_init(self, task, rng): pass\n"
        "    def agent_start(self, *_): return self.stride\n"
        "    agent_step = agent_end = agent_start\n"
    )
    save(build("watched.py:Walker", "agent", ["stride=3"]), "w.agent")
    assert "add --load w.agent" in gluerl("watch w.agent watched.py:Line", status=1)
    assert "2 steps, return -2" in gluerl("watch watched.py:Walker watched.py:Line --load w.agent")
    with Image.open("episode.gif") as gif:
        assert gif.n_frames == 3
