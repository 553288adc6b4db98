"""Conversations recorded between the original server and clients, replayed against each of ours."""

import json
import struct

import pytest

from gluerl import Step, TaskSpec, Value, connect, connect_agent, connect_environment
from support.wire import HOST, PATIENCE, RECORDED, frame, needs_recordings

pytestmark = [needs_recordings, pytest.mark.parametrize("path", sorted(RECORDED.glob("transcripts/*.jsonl")) or [None])]

# The items of each request and reply: int, unsigned, double, string, value.
LAYOUTS = {
    **{4: "s>", 5: "v>v", 6: "dv>v", 7: "d>", 8: ">", 10: "s>s", 11: ">s", 12: ">v", 13: "v>idv", 14: ">", 19: "s>s"},
    **{20: ">s", 21: ">vv", 22: ">idvv", 23: ">", 24: ">d", 25: ">i", 26: ">i", 27: "I>i", 33: "s>s", 34: "s>s"},
    **{36: ">v", 37: "v>idv", 38: "v>v", 39: "dv>v", 40: "d>"},
}
CALLS = {
    **{4: "agent_init", 5: "agent_start", 6: "agent_step", 7: "agent_end", 8: "agent_cleanup", 10: "agent_message"},
    **{11: "env_init", 12: "env_start", 13: "env_step", 14: "env_cleanup", 19: "env_message"},
    **{20: "rl_init", 21: "rl_start", 22: "rl_step", 23: "rl_cleanup", 24: "rl_return", 25: "rl_num_steps"},
    **{26: "rl_num_episodes", 27: "rl_episode", 33: "rl_agent_message", 34: "rl_env_message", 36: "rl_env_start"},
    **{37: "rl_env_step", 38: "rl_agent_start", 39: "rl_agent_step", 40: "rl_agent_end"},
}


def lines(path, peer=None):
    """(peer, whether it goes to the server, frame), up to the first code 35."""
    rows = [
        (r["peer"], r["dir"] == "to_glue", bytes.fromhex(r["hex"]))
        for r in map(json.loads, path.read_text().splitlines())
    ]
    return [row for row in rows[: [row[2] for row in rows].index(frame(35))] if peer in (None, row[0])]


def items(data, reply):
    offset = 8

    def take(layout):
        nonlocal offset
        offset += struct.calcsize(">" + layout)
        return struct.unpack(">" + layout, data[offset - struct.calcsize(">" + layout) : offset])

    def item(kind):
        if kind == "v":
            ints, doubles, chars = take("III")
            return Value(take(f"{ints}i"), take(f"{doubles}d"), *take(f"{chars}s"))
        return take(f"{take('I')[0]}s")[0].decode() if kind == "s" else take(kind)[0]

    return [item(kind) for kind in LAYOUTS[data[3]].split(">")[reply]]


def calls(path, peer):
    """(method, arguments, what our interface returns) for each exchange."""
    frames = [data for _, _, data in lines(path, peer)[1:]]
    for request, reply in zip(frames[::2], frames[1::2], strict=True):
        name, arguments, answer = CALLS[request[3]], items(request, 0), items(reply, 1)
        if name in ("env_init", "rl_init"):
            answer = [TaskSpec.parse(*answer)]
        elif name == "agent_init":
            arguments = [TaskSpec.parse(*arguments)]
        elif name in ("env_step", "rl_env_step"):
            answer = [Step(*answer[1:], answer[0] == 1)]
        elif name == "rl_step":
            answer = [*answer[1:], answer[0] == 1]
        yield name, arguments, tuple(answer) if len(answer) > 1 else answer[0] if answer else None


class Actor:
    """A plug-in that expects the recorded calls and gives the recorded answers."""

    def __init__(self, script):
        self.script = script

    def __getattr__(self, name):
        if name not in CALLS.values():
            raise AttributeError(name)

        def method(*given):
            expected, arguments, answer = next(self.script)
            assert (name, list(given[: len(arguments)])) == (expected, arguments)
            return answer

        return method


def play_server(client, rows):
    for _, to_server, data in rows:
        if to_server:
            assert client.receive() == data
        else:
            client.send(data)


def test_the_server(stage, path):
    server = stage.serve()
    peers = {role: stage.peer() for role in ("environment", "agent", "experiment")}
    for role, to_server, data in lines(path):
        if to_server:
            peers[role].send(data)
        else:
            assert peers[role].receive() == data
    peers.pop("experiment").close()
    assert all(peer.dismissed() and peer.receive() == b"" for peer in peers.values())
    assert server.result(PATIENCE) is None


@pytest.mark.parametrize(("role", "client"), [("agent", connect_agent), ("environment", connect_environment)])
def test_the_agent_and_the_environment(stage, path, role, client):
    accept, script = stage.door(), calls(path, role)
    finished = stage.thread(client, Actor(script), HOST, stage.port)
    play_server(peer := accept(), lines(path, role))
    peer.send(frame(35))
    assert finished.result(PATIENCE) is None
    assert not list(script)


def test_the_experiment(stage, path):
    accept = stage.door()
    played = stage.thread(lambda: play_server(accept(), lines(path, "experiment")))
    with connect(HOST, stage.port, raw=True) as glue:
        for name, arguments, answer in calls(path, "experiment"):
            assert getattr(glue, name)(*arguments) == answer
    played.result(PATIENCE)
