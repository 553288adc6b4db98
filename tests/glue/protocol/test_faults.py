import itertools
import signal
import socket
import struct
import time

import pytest

from gluerl import Listener, ParameterError, PeerError, ProtocolError, Value, connect, connect_agent
from gluerl.experiments.cli import main
from gluerl.protocol import connection, listener
from support.plugins import Corridor, Diarist, Rightward, plain
from support.wire import HOST, PATIENCE, ROLES, frame, free_port, text, value


def complaint(server):
    with pytest.raises(PeerError) as caught:
        server.result(PATIENCE)
    return str(caught.value)


def echo(peers, message=b"hello"):
    peers["experiment"].send(frame(33, text(message)))
    peers["agent"].answer(10, text(message))
    return peers["experiment"].receive() == frame(33, text(message))


@pytest.mark.parametrize(
    ("role", "request_code", "call"), [("agent", 38, "agent_start"), ("environment", 36, "env_start")]
)
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (lambda code: b"", "closed its connection"),
        (lambda code: frame(code, value([1]))[:-2], "closed its connection halfway through a frame"),
        (lambda code: frame(code, value([1])[:-2]), "shorter than its layout"),
        (lambda code: frame(code + 1, value([1])), "wrong code"),
        (lambda code: struct.pack(">iI", code, 2**32 - 1), "declared a payload of 4,294,967,295 bytes"),
        (lambda code: frame(code, struct.pack(">III", 0, 2**30, 0)), "limit is 1,000,000"),
    ],
)
def test_a_bad_reply_is_named_and_the_others_are_dismissed(stage, role, request_code, call, reply, cause):
    server, peers = stage.serve(), stage.peers()
    peers["experiment"].send(frame(request_code, value()))
    culprit = peers.pop(role)
    culprit.send(reply(culprit.receive()[3]))
    if "closed" in cause:
        culprit.close()
    assert all(words in complaint(server) for words in (f"The {role} ", cause, f"during {call}"))
    assert all(peer.dismissed() for peer in peers.values())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (frame(99), "sent the unknown code 99"),
        (struct.pack(">iI", 28, 1000), "sent the unknown code 28"),
        (frame(27, b"\0\0"), "shorter than its layout, during RL_episode"),
        (frame(33, b"\xff\xff\xff\xffab"), "shorter than its layout"),
        (struct.pack(">iI", 33, 32 * 2**20 + 1), "The limit is 33,554,432"),
        (frame(33, text(b"hello"))[:-1], "stopped halfway"),
        (frame(20)[:3], "stopped halfway"),
    ],
)
def test_a_bad_request_is_named_and_the_others_are_dismissed(stage, monkeypatch, data, cause):
    monkeypatch.setattr(connection, "STALL_SECONDS", 0.3)
    server, peers = stage.serve(), stage.peers()
    peers["experiment"].send(data)
    assert complaint(server).startswith("The experiment ")
    assert cause in complaint(server)
    assert all(peer.dismissed() for peer in peers.values())


@pytest.mark.parametrize(("role", "busy"), [("experiment", True), ("environment", True), ("environment", False)])
def test_a_death_is_noticed_while_another_peer_thinks(stage, role, busy):
    server, peers = stage.serve(), stage.peers()
    assert echo(peers)
    if busy:
        peers["experiment"].send(frame(33, text(b"")))
        peers["agent"].receive()
    peers.pop(role).close()
    assert f"The {role} closed its connection" in complaint(server)
    assert all(peer.dismissed() for peer in peers.values())


def test_an_endless_episode_ends_with_its_experiment(stage):
    server = stage.serve(plain(Rightward)(), plain(Corridor)(10**9))
    experiment = stage.peer("experiment")
    experiment.send(frame(20) + frame(27, bytes(4)))
    experiment.receive()
    experiment.close()
    assert "The experiment closed its connection during RL_episode" in complaint(server)


def test_a_slow_agent_and_a_trickling_frame_are_waited_for(stage, monkeypatch):
    monkeypatch.setattr(connection, "STALL_SECONDS", 0.3)
    stage.serve()
    experiment, agent, _ = stage.peer(), stage.peer("agent"), stage.peer("environment")
    for byte in frame(1) + frame(33, text(b"hello")):
        experiment.send(bytes([byte]))
        time.sleep(0.02)
    time.sleep(0.7)
    assert agent.answer(10, text(b"at last")) == text(b"hello")
    assert experiment.receive() == frame(33, text(b"at last"))


@pytest.mark.parametrize("order", list(itertools.permutations(ROLES)))
def test_strangers_neither_block_nor_displace_a_client(stage, monkeypatch, order):
    monkeypatch.setattr(listener, "MOST_STRANGERS", 4)
    stage.serve()
    peers = {}
    for role in order:
        stage.peer()
        stage.peer().close()
        stage.peer().send(b"\0\0\0")
        for greeting in b"GET / HTTP/1.0\r\n\r\n", frame(7), *(frame(ROLES[taken]) for taken in peers):
            (stranger := stage.peer()).send(greeting)
            assert stranger.dismissed()
        peers[role] = stage.peer(role)
    assert echo(peers)


def test_a_client_that_leaves_before_the_start_can_be_replaced(stage):
    stage.serve()
    (first := stage.peer("experiment")).send(frame(20))
    first.close()
    assert echo(stage.peers())


class Mirror(Diarist):
    def agent_start(self, observation):
        return observation

    def agent_message(self, message):
        self.calls.append(message)
        return message


def test_any_bytes_and_the_largest_values_pass_through(stage):
    stage.serve()
    stage.thread(connect_agent, agent := Mirror(), HOST, stage.port)
    experiment, environment = stage.peer("experiment"), stage.peer("environment")
    for message in "λ → 🚗".encode(), b"caf\xe9 \xff\0\xed\xa0\x80":
        experiment.send(frame(33, text(message)))
        assert experiment.receive() == frame(33, text(message))
    assert agent.calls[0] == "λ → 🚗"
    experiment.send(frame(20) + frame(21))
    environment.answer(11, text(b""))
    environment.answer(12, largest := value(range(10**6), [0.5] * 10**6, b"x" * 10**6))
    assert [experiment.receive(), experiment.receive()] == [frame(20, text(b"")), frame(21, largest * 2)]


@pytest.mark.parametrize(
    ("unfit", "cause"),
    [(Value([2**31]), "32-bit ints"), (Value(chars=bytes(10**6 + 1)), "limit"), (3, "must be a Value")],
)
def test_what_the_wire_cannot_carry_is_refused_before_it_is_sent(stage, unfit, cause):
    accept = stage.door()
    glue, server = stage.enter_context(connect(HOST, stage.port)), accept()
    with pytest.raises(ProtocolError, match=cause):
        glue.rl_agent_start(unfit)
    server.send(frame(25, b"\0\0\0\3"))
    assert glue.rl_num_steps() == 3


@pytest.mark.parametrize(("data", "cause"), [(b"", "closed its connection"), (frame(9), "sent the unknown code 9")])
def test_a_client_names_a_faulty_server(stage, data, cause):
    accept = stage.door()
    client, server = stage.thread(connect_agent, Diarist(), HOST, stage.port), accept()
    server.receive()
    server.send(data)
    server.close()
    assert f"The server {cause}" in complaint(client)


def test_a_hosted_plugin_refuses_what_breaks_its_spec(stage):
    server = stage.serve(None, plain(Corridor)())
    stage.peer("agent").send(frame(4) + frame(5, value([2])))
    glue = stage.enter_context(connect(HOST, stage.port, raw=True))
    glue.rl_init()
    with pytest.raises(PeerError, match="The server ended the session during RL_episode"):
        glue.rl_episode()
    with pytest.raises(ProtocolError, match="The agent sent the action 2, but the task spec declares the range 0 to 1"):
        server.result(PATIENCE)


def test_a_hosted_plugin_needs_rl_init(stage):
    server = stage.serve(Diarist(), plain(Corridor)())
    stage.peer("experiment").send(frame(21))
    with pytest.raises(ProtocolError, match="must call RL_init first"):
        server.result(PATIENCE)


def test_the_command_fails_with_one_line(stage):
    server, peers = stage.serve_command(), stage.peers()
    peers["experiment"].send(frame(20))
    peers["environment"].receive()
    peers.pop("environment").close()
    assert server.wait(PATIENCE) == 1
    assert server.stderr.readlines()[-1].startswith("Error: The environment closed its connection during env_init.")
    assert all(peer.dismissed() for peer in peers.values())


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_still_dismisses_the_clients(stage, number):
    server, peers = stage.serve_command(), stage.peers()
    assert echo(peers)
    server.send_signal(number)
    assert server.wait(PATIENCE) == 128 + number
    assert all(peer.dismissed() for peer in peers.values())


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("serve", "is in use"),
        ("serve --port 70000", "from 0 to 65,535; got 70000"),
        ("agent random-agent --port 0", "from 1 to 65,535; got 0"),
        ("serve -e size=1", "name one with --environment"),
        ("serve --port 0 --wait 0", "No agent or environment or experiment connected"),
        ("environment mountain-car --port FREE --wait 0", "No server answered"),
    ],
)
def test_mistakes_on_the_command_line(stage, monkeypatch, capsys, command, cause):
    stage.door()
    monkeypatch.setenv("RLGLUE_HOST", HOST)
    monkeypatch.setenv("RLGLUE_PORT", str(stage.port))
    with pytest.raises(SystemExit, match="1"):
        main(command.replace("FREE", str(free_port())).split())
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("port", ["0", "70000", "-1", "http", "40.96"])
def test_a_bad_port_variable_is_refused(monkeypatch, port):
    monkeypatch.setenv("RLGLUE_PORT", port)
    with pytest.raises(ParameterError, match="RLGLUE_PORT must be a whole number from 1 to 65,535"):
        Listener(HOST)


def test_the_default_is_loopback_and_sockets_do_not_delay(stage, monkeypatch):
    monkeypatch.delenv("RLGLUE_HOST", raising=False)
    with Listener(port=0) as listening:
        assert listening.host == HOST
        stage.port = listening.port
        stage.peer("agent")
        assert listening.agent().connection.link.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
