"""GlueRL: plug in an agent, plug in an environment, run an experiment."""

from gluerl.compilation.marker import compiled
from gluerl.conformance import check_agent, check_environment
from gluerl.errors import CompileError, DivergedError, GlueError, ParameterError, ProtocolError, StorageError, TaskError
from gluerl.finite_model import FiniteModel
from gluerl.interfaces import Agent, Environment, Step
from gluerl.protocol.clients import connect_agent, connect_environment
from gluerl.protocol.connection import PeerError
from gluerl.protocol.experiment import connect
from gluerl.protocol.layout import Value
from gluerl.protocol.listener import Listener
from gluerl.protocol.server import serve
from gluerl.result import Result
from gluerl.rl_glue import RLGlue
from gluerl.running import run
from gluerl.spaces import Box, Discrete
from gluerl.storage.saving import load, save
from gluerl.task import TaskSpec
from gluerl.transitions import Transitions

__all__ = [
    "Agent",
    "Box",
    "CompileError",
    "Discrete",
    "DivergedError",
    "Environment",
    "FiniteModel",
    "GlueError",
    "Listener",
    "ParameterError",
    "PeerError",
    "ProtocolError",
    "RLGlue",
    "Result",
    "Step",
    "StorageError",
    "TaskError",
    "TaskSpec",
    "Transitions",
    "Value",
    "check_agent",
    "check_environment",
    "compiled",
    "connect",
    "connect_agent",
    "connect_environment",
    "load",
    "run",
    "save",
    "serve",
]
