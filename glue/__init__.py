"""GlueRL: plug in an agent, plug in an environment, run an experiment."""

from gluerl.compilation.marker import compiled
from gluerl.conformance import check_agent, check_environment
from gluerl.errors import CompileError, DivergedError, GlueError, ParameterError, ProtocolError, TaskError
from gluerl.interfaces import Agent, Environment, Step
from gluerl.result import Result
from gluerl.rl_glue import RLGlue
from gluerl.running import run
from gluerl.spaces import Box, Discrete
from gluerl.task import TaskSpec
from gluerl.transitions import Transitions

__all__ = [
    "Agent",
    "Box",
    "CompileError",
    "Discrete",
    "DivergedError",
    "Environment",
    "GlueError",
    "ParameterError",
    "ProtocolError",
    "RLGlue",
    "Result",
    "Step",
    "TaskError",
    "TaskSpec",
    "Transitions",
    "check_agent",
    "check_environment",
    "compiled",
    "run",
]
