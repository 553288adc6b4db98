"""Option models, learned off-policy with recognizers (Frank & Precup)."""

from gluerl.agents.recognizers.action_set import ActionSet
from gluerl.agents.recognizers.model import RecognizerModel

__all__ = ["ActionSet", "RecognizerModel"]
