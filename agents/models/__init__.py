"""Models learned from transitions, and the agents that plan with them."""

from gluerl.agents.models.certainty_equivalence import CertaintyEquivalence
from gluerl.agents.models.counted import CountedModel
from gluerl.agents.models.forward import ForwardModel
from gluerl.agents.models.inverse import InverseModel
from gluerl.agents.models.inverse_control import InverseControl
from gluerl.agents.models.look_ahead import LookAhead
from gluerl.agents.models.lqr import LQR

__all__ = ["LQR", "CertaintyEquivalence", "CountedModel", "ForwardModel", "InverseControl", "InverseModel", "LookAhead"]
