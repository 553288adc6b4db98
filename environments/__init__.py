"""The built-in tasks. Each can start from a given state, and can draw itself with a trajectory."""

from gluerl.environments.baird import Baird
from gluerl.environments.bicycle import Bicycle
from gluerl.environments.chain_walk import ChainWalk
from gluerl.environments.episodic_puddle_world import EpisodicPuddleWorld
from gluerl.environments.finite_environment import FiniteEnvironment
from gluerl.environments.gridworld import Gridworld
from gluerl.environments.mountain_car import MountainCar
from gluerl.environments.puddle_world import PuddleWorld
from gluerl.environments.random_walk import RandomWalk
from gluerl.environments.ship_steering import ShipSteering
from gluerl.environments.two_link_arm import TwoLinkArm

__all__ = [
    "Baird",
    "Bicycle",
    "ChainWalk",
    "EpisodicPuddleWorld",
    "FiniteEnvironment",
    "Gridworld",
    "MountainCar",
    "PuddleWorld",
    "RandomWalk",
    "ShipSteering",
    "TwoLinkArm",
]
